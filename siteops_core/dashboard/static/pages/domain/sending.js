import { api } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { reload } from "../../core/router.js";
import { button, smallButton } from "../../widgets/buttons.js";
import { confirmDanger, formDialog } from "../../widgets/dialogs.js";
import { card, statusBadge } from "../../widgets/layout.js";
import { empty } from "../../widgets/states.js";
import { neededRecords } from "./needed_records.js";

export default async function sendingTab(domain) {
  const path = `/domain/${domain.domain_id}/mailgun`;
  if (!domain.details.mailgun_zone) {
    const advice = "With a sending name, its sites send their mail through your mail provider.";
    return card(
      null,
      empty("Sending is not set up", advice, button("Set up sending", () => setUp(domain, path), { kind: "primary" })),
    );
  }
  const { domain: sender, ...records } = checked(await api.get(path));
  const remove = () =>
    confirmDanger({
      title: `Stop sending from ${sender.name}?`,
      intro: "It is deleted at the mail provider, and its login is taken off the sites that use it.",
      submit: "Stop sending",
      onSubmit: () => api.delete(path).then(checked),
    });
  return card(
    h("span.row", sender.name, statusBadge(sender.state)),
    neededRecords([...records.sending_dns_records, ...records.receiving_dns_records]),
    smallButton("Check again", () => api.post(`${path}/verify`).then(checked).then(reload)),
    smallButton("Remove", remove),
  );
}

function setUp(domain, path) {
  formDialog({
    title: `Send mail from ${domain.name}`,
    intro: "The records that it needs are added to the zone.",
    fields: [{ name: "domain", label: "Sending name", value: `mg.${domain.name}`, required: true }],
    submit: "Set up",
    onSubmit: (values) => api.post(`${path}/setup`, values).then(checked),
  });
}

/** These routes answer 200 with `errors` while no mail provider is configured. */
function checked(reply) {
  if (reply.errors) throw new Error(reply.errors.join(" "));
  return reply;
}

import { api } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { words } from "../../core/format.js";
import { reload } from "../../core/router.js";
import { button, menu, smallButton } from "../../widgets/buttons.js";
import { confirmDanger, dialog, formDialog } from "../../widgets/dialogs.js";
import { badge, card, link, notice } from "../../widgets/layout.js";
import { empty } from "../../widgets/states.js";
import { actionsColumn, table } from "../../widgets/table.js";
import { toast } from "../../widgets/toasts.js";
import { mailTable } from "./forwarding.js";
import { neededRecords } from "./needed_records.js";
import { mailReply, showWarnings } from "./replies.js";

const STATES = { active: ["Verified", "good"], disabled: ["Disabled by the provider", "bad"] };

export default async function sendingTab(domain) {
  const path = `/domain/${domain.domain_id}/mailgun`;
  if (!domain.details.mailgun_zone) {
    const advice = "Set up a sending name, then choose the sites that send their mail through it.";
    return card(
      null,
      empty("Sending is not set up", advice, button("Set up sending", () => setUp(domain, path), { kind: "primary" })),
    );
  }
  const { domain: sender, sites, warnings, ...records } = await mailReply(api.get(path));
  const remove = () =>
    confirmDanger({
      title: `Stop sending from ${sender.name}?`,
      intro: "It is deleted at the mail provider, and its login is taken off the sites that use it.",
      submit: "Stop sending",
      onSubmit: () => mailReply(api.delete(path)),
    });
  const repair = () => mailReply(api.post(`${path}/setup`, { domain: sender.name })).then(showWarnings).then(reload);
  const columns = [
    { label: "Site", cell: (site) => link(site.name, `#/sites/${site.id}`), kind: "name" },
    { label: "Environment", cell: (site) => site.environment },
  ];
  return [
    warnings.length > 0 &&
    notice("warn", `${warnings.join(". ")}. Its mail may be taken for spam.`, smallButton("Add the records", repair)),
    card(
      "Sites that send through it",
      table(columns, sites, empty("No site sends through it yet", "Each sends by its own means until you add it.")),
      smallButton("Add a site", () => deploy(domain, path)),
      menu("Its mail", [
        {
          label: "Recent mail",
          action: async () =>
            dialog("Recent mail", mailTable((await mailReply(api.get(`${path}/events`))).items), { wide: true }),
        },
        ...["bounces", "complaints", "unsubscribes"].map((kind) => ({
          label: words(kind),
          action: () => showBlocked(`${path}/suppressions/${kind}`, kind),
        })),
      ]),
    ),
    card(
      h("span.row", sender.name, badge(...STATES[sender.state] ?? ["Not verified", "warn"])),
      neededRecords([...records.sending_dns_records, ...records.receiving_dns_records]),
      smallButton("Check again", () => mailReply(api.post(`${path}/verify`)).then(reload)),
      smallButton("Remove", remove),
    ),
  ];
}

async function showBlocked(path, kind) {
  const allow = async ({ address }) => {
    toast((await mailReply(api.delete(path, { address }))).message);
    element.close();
  };
  const columns = [
    { label: "Gets no more mail", cell: (each) => each.address },
    actionsColumn((each) => smallButton("Allow", () => allow(each), `Allow ${each.address}`)),
  ];
  const element = dialog(
    words(kind),
    table(columns, (await mailReply(api.get(path))).items, empty("No address is blocked")),
  );
}

function setUp(domain, path) {
  formDialog({
    title: `Send mail from ${domain.name}`,
    intro: "The records that it needs are added to the zone.",
    fields: [{ name: "domain", label: "Sending name", value: `mg.${domain.name}`, required: true }],
    submit: "Set up",
    onSubmit: (values) => mailReply(api.post(`${path}/setup`, values)).then(showWarnings),
  });
}

function deploy({ name, connected_sites: sites }, path) {
  if (!sites.length) throw new Error(`The account of ${name} has no site.`);
  formDialog({
    title: `Send a site's mail from ${name}`,
    intro: "The site gets a must-use plugin that holds the login.",
    fields: [
      { name: "place", label: "Site", options: sites.map((site, at) => [at, `${site.name} (${site.environment})`]) },
      { name: "from_name", label: "Sender's name", required: true, hint: "Recipients see it in place of WordPress." },
    ],
    submit: "Send through it",
    done: "The site sends through it now.",
    onSubmit: ({ place, from_name }) => {
      const { id, environment } = sites[place];
      return mailReply(api.post(`${path}/deploy`, { site_id: id, environment, from_name }));
    },
  });
}

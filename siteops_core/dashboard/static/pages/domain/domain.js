import { api, basedOn } from "../../core/api.js";
import { go, href } from "../../core/router.js";
import { may } from "../../core/session.js";
import { menu } from "../../widgets/buttons.js";
import { confirmDanger, formDialog } from "../../widgets/dialogs.js";
import { optionsOf, several } from "../../widgets/fields.js";
import { pageHeader, tabs } from "../../widgets/layout.js";
import { empty, shortly } from "../../widgets/states.js";
import { toast } from "../../widgets/toasts.js";
import { confirmationNotice } from "./ownership.js";

/** Each is a module in this folder, whose default export gets the domain. */
const TABS = {
  dns: "DNS",
  forwarding: "Forwarding",
  sending: "Sending",
  registration: "Registration",
  history: "History",
};

export default async function domainPage({ domainId, tab = "dns" }) {
  if (!Object.hasOwn(TABS, tab)) return empty("There is no such page");
  const domain = await api.get(`/domain/${domainId}`);
  const links = Object.entries(TABS)
    .map(([name, label]) => ({ label, href: href(`/domains/${domainId}/${name}`), isCurrent: name === tab }));
  return [
    pageHeader(domain.name, {
      parent: ["Domains", "#/domains"],
      about: domain.accounts.map((account) => account.name).join(", "),
      actions: menu("Domain actions", [
        may("admin") && { label: "Move to other accounts", action: () => move(domain) },
        Boolean(domain.remote_id) && { label: "Delete its DNS zone", action: () => removeZone(domain), danger: true },
        { label: "Delete domain", action: () => remove(domain), danger: true },
      ]),
    }),
    !domain.confirmed && confirmationNotice(domain),
    tabs("Domain", links),
    await shortly(async () => (await import(`./${tab}.js`)).default(domain)),
  ];
}

async function move(domain) {
  const accounts = several(
    "Accounts",
    optionsOf(await api.get("/accounts"), "account_id"),
    domain.accounts.map((each) => each.account_id),
    "Their members manage it.",
  );
  formDialog({
    title: `Accounts of ${domain.name}`,
    fields: [accounts.element],
    submit: "Save accounts",
    onSubmit: () => basedOn(domain).put(`/domains/${domain.domain_id}/account`, { account_ids: accounts.chosen() }),
  });
}

function removeZone({ name, domain_id: id }) {
  confirmDanger({
    title: `Delete the DNS zone of ${name}?`,
    intro: "Its names stop answering there. Its history keeps a copy, from which it can be restored.",
    typeToConfirm: name,
    submit: "Delete zone",
    onSubmit: () => api.delete(`/domain/${id}/dns-zone`),
  });
}

function remove(domain) {
  const renewal = { true: "It goes on being renewed and billed.", false: "It is not renewed automatically." };
  const canStop = Boolean(domain.provider_id) && domain.auto_renew !== false;
  confirmDanger({
    title: `Delete ${domain.name}?`,
    intro: "Its DNS zone and all records, its forwarding and its sending are deleted. The registration stays. " +
      (renewal[domain.auto_renew] ?? "Its renewal is not changed."),
    fields: [
      canStop && { name: "stop", label: "Also turn off automatic renewal, so that it expires", type: "checkbox" },
    ],
    typeToConfirm: domain.name,
    submit: "Delete domain",
    onSubmit: ({ stop = false }) => api.delete(`/domains/${domain.domain_id}`, { stop_renewing: stop }),
    after: ({ message, warnings }) => {
      toast(message);
      for (const warning of warnings) toast(warning, "bad");
      go("/domains");
    },
  });
}

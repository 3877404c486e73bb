import { api } from "../../core/api.js";
import { go, href } from "../../core/router.js";
import { menu } from "../../widgets/buttons.js";
import { confirmDanger } from "../../widgets/dialogs.js";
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
      actions: menu("Domain actions", [{ label: "Delete domain", action: () => remove(domain), danger: true }]),
    }),
    !domain.confirmed && confirmationNotice(domain),
    tabs("Domain", links),
    await shortly(async () => (await import(`./${tab}.js`)).default(domain)),
  ];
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

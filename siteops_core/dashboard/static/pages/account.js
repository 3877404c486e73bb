import { api } from "../core/api.js";
import { bytes, number } from "../core/format.js";
import { go } from "../core/router.js";
import { may } from "../core/session.js";
import { menu } from "../widgets/buttons.js";
import { confirmDanger, formDialog } from "../widgets/dialogs.js";
import { card, columns, link, pageHeader } from "../widgets/layout.js";
import { empty } from "../widgets/states.js";
import { table } from "../widgets/table.js";
import { planCard } from "./billing/plan.js";
import { defaultsCard } from "./defaults.js";
import { LEVELS, membersCard } from "./members.js";
import { eraseAccount, exportAccount, exportsCard } from "./offboarding.js";

export default async function accountPage({ accountId }) {
  const overview = await api.get(`/accounts/${accountId}`);
  const { account, level } = overview;
  const manages = overview.owner || may("admin");
  const actions = manages && menu("Account actions", [
    { label: "Rename", action: () => rename(account) },
    may("admin") && { label: "Export sites, zones and invoices", action: () => exportAccount(account) },
    may("admin") && { label: "Erase with its sites", action: () => eraseAccount(account), danger: true },
    may("admin") && { label: "Delete account", action: () => remove(account), danger: true },
  ]);
  const about = !may("admin") && `Your level: ${LEVELS[level]}`;
  return [
    pageHeader(account.name, { parent: ["Accounts", "#/accounts"], about, actions }),
    columns(
      (manages || overview.users.length > 0) && membersCard(overview, manages),
      level.startsWith("full") && await planCard(account, overview.owner),
    ),
    columns(
      level !== "domains-only" && sitesCard(overview.sites),
      level !== "sites-only" && domainsCard(overview.domains),
    ),
    level.startsWith("full") &&
    await defaultsCard(
      "Defaults for its new sites",
      account.defaults,
      (body) => api.put(`/accounts/${accountId}/defaults`, body),
    ),
    may("admin") && await exportsCard(account),
  ];
}

function sitesCard(sites) {
  const shown = [
    { label: "Name", cell: (site) => link(site.name, `#/sites/${site.site_id}`) },
    { label: "Storage", cell: (site) => bytes(site.storage), kind: "number" },
    { label: "Visits", cell: (site) => number(site.visits), kind: "number" },
  ];
  return card("Sites", table(shown, sites, empty("No sites")));
}

function domainsCard(domains) {
  const shown = [{ label: "Name", cell: (domain) => link(domain.name, `#/domains/${domain.domain_id}`) }];
  return card("Domains", table(shown, domains, empty("No domains")));
}

function rename(account) {
  formDialog({
    title: `Rename ${account.name}`,
    fields: [{ name: "name", label: "Name", value: account.name, required: true }],
    submit: "Save",
    onSubmit: (values) => api.put(`/accounts/${account.account_id}`, { account: values }),
  });
}

function remove(account) {
  confirmDanger({
    title: `Delete the account ${account.name}?`,
    intro: "Its memberships and invites go with it. Its users, and sites that others pay for, stay.",
    typeToConfirm: account.name,
    submit: "Delete account",
    onSubmit: () => api.delete(`/accounts/${account.account_id}`),
    after: () => go("/accounts"),
  });
}

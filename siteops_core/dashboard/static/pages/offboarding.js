import { api } from "../core/api.js";
import { h } from "../core/dom.js";
import { bytes, dateAndTime } from "../core/format.js";
import { go } from "../core/router.js";
import { confirmDanger } from "../widgets/dialogs.js";
import { watchJob } from "../widgets/job_console.js";
import { badge, card } from "../widgets/layout.js";
import { table } from "../widgets/table.js";

const pathOf = (account) => `/accounts/${account.account_id}`;

export async function exportAccount(account) {
  watchJob("Export", account.name, await api.post(`${pathOf(account)}/export`, { async: true }));
}

/** Nothing until the account has been exported. */
export async function exportsCard(account) {
  const made = await api.get(`${pathOf(account)}/exports`);
  const columns = [
    {
      label: "Made",
      cell: (each) => h("span.row", dateAndTime(each.created_at), !each.is_complete && badge("Incomplete", "warn")),
    },
    { label: "Size", cell: (each) => bytes(each.size), kind: "number" },
    { label: "Link for seven days", cell: (each) => h("a", { href: each.url }, "Download") },
  ];
  return made.length > 0 && card("Exports", table(columns, made));
}

export function eraseAccount(account) {
  confirmDanger({
    title: `Erase ${account.name} and its sites?`,
    intro:
      "The records of all sites that it pays for are erased. Their servers are untouched, and their backups stay " +
      "until you purge them under Recovery. Its invoices, domains and users stay. Download its export first.",
    fields: [{ name: "force", label: "Even without a complete export", type: "checkbox" }],
    typeToConfirm: account.name,
    submit: "Erase account",
    onSubmit: (values) => api.post(`${pathOf(account)}/erase`, values),
    after: () => go("/accounts"),
  });
}

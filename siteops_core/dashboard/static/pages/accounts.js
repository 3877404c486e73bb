import { api } from "../core/api.js";
import { number } from "../core/format.js";
import { go } from "../core/router.js";
import { may } from "../core/session.js";
import { addButton } from "../widgets/buttons.js";
import { formDialog } from "../widgets/dialogs.js";
import { link, pageHeader } from "../widgets/layout.js";
import { empty } from "../widgets/states.js";
import { searchableTable } from "../widgets/table.js";

export default async function accountsPage() {
  return [
    pageHeader("Accounts", { actions: may("admin") && addButton("Add account", addAccount) }),
    searchableTable({
      noun: "account",
      rows: await api.get("/accounts"),
      textOf: (account) => account.name,
      whenEmpty: empty("No accounts yet", "An account holds a customer's sites, domains and members."),
      columns: [
        { label: "Name", cell: (account) => link(account.name, `#/accounts/${account.account_id}`) },
        { label: "Plan", cell: (account) => account.plan_name, kind: "extra" },
        { label: "Sites", cell: (account) => number(account.metrics.sites), kind: "number" },
        { label: "Domains", cell: (account) => number(account.metrics.domains), kind: "number" },
        { label: "Members", cell: (account) => number(account.metrics.users), kind: "number extra" },
      ],
    }),
  ];
}

export function addAccount() {
  formDialog({
    title: "Add an account",
    fields: [{ name: "name", label: "Name", required: true }],
    submit: "Create account",
    onSubmit: (values) => api.post("/accounts", values),
    after: (added) => go(`/accounts/${added.account_id}`),
  });
}

import { api, download } from "../../core/api.js";
import { day, money } from "../../core/format.js";
import { may } from "../../core/session.js";
import { button } from "../../widgets/buttons.js";
import { formDialog } from "../../widgets/dialogs.js";
import { badge, columns, link, pageHeader } from "../../widgets/layout.js";
import { empty } from "../../widgets/states.js";
import { searchableTable } from "../../widgets/table.js";
import { addressCard } from "./address.js";
import { pendingBanksCard } from "./deposits.js";
import { methodsCard } from "./methods.js";
import { planCard } from "./plan.js";
import { taxCard } from "./tax.js";

const TONES = { "Pending payment": "warn", "On hold": "info", "Failed": "bad", "Completed": "good" };

export default async function billingPage() {
  const [invoices, billing] = await Promise.all([api.get("/invoices"), api.get("/billing")]);
  // An administrator holds every right, but pays only for accounts of their own.
  const pays = may("admin") ? billing.subscriptions.length > 0 : may("manage_billing");
  return [
    pageHeader("Billing", { actions: may("admin") && button("Export", exportLedger, { icon: "download" }) }),
    searchableTable({
      noun: "invoice",
      rows: invoices,
      textOf: (invoice) => `${invoice.order_number} ${invoice.name} ${invoice.status}`,
      whenEmpty: empty("No invoices yet", "An account is invoiced when its plan renews."),
      columns: [
        {
          label: "Invoice",
          cell: (invoice) => link(`No. ${invoice.order_number}`, `#/invoices/${invoice.order_id}`),
          kind: "fit",
        },
        { label: "Account", cell: (invoice) => invoice.name, kind: "extra" },
        { label: "Date", cell: (invoice) => day(invoice.date), kind: "extra muted" },
        { label: "Status", cell: (invoice) => badge(invoice.status, TONES[invoice.status]) },
        { label: "Total", cell: (invoice) => money(invoice.total, invoice.currency), kind: "number" },
      ],
    }),
    may("admin") && await pendingBanksCard(),
    may("admin") ? await taxCard() : await Promise.all(billing.subscriptions.map(ownPlan)),
    pays && columns(billing.processor && methodsCard(billing), addressCard(billing)),
  ];
}

function ownPlan(account) {
  return planCard(account, true, `Plan of ${account.name}`);
}

function exportLedger() {
  formDialog({
    title: "Export for the accountant",
    intro: "A CSV of the invoices and credit notes that were issued on these days. Leave both blank for all.",
    fields: [
      { name: "first_day", label: "From", type: "date", half: true },
      { name: "last_day", label: "To", type: "date", half: true },
    ],
    submit: "Download",
    onSubmit: (days) => download("/billing/export", "invoices.csv", days),
  });
}

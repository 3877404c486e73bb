import { api, download } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { day, money } from "../../core/format.js";
import { reload } from "../../core/router.js";
import { may } from "../../core/session.js";
import { button, iconButton, menu, smallButton } from "../../widgets/buttons.js";
import { confirmDanger, formDialog } from "../../widgets/dialogs.js";
import { badge, card, facts, notice, pageHeader, titled } from "../../widgets/layout.js";
import { actionsColumn, table } from "../../widgets/table.js";
import { toast } from "../../widgets/toasts.js";
import { invoiceLines } from "./lines.js";
import { methodName } from "./methods.js";

const STATUSES = {
  "pending": ["Pending payment", "warn"],
  "on-hold": ["On hold", "info"],
  "failed": ["Failed", "bad"],
  "completed": ["Completed", "good"],
  "refunded": ["Refunded"],
  "cancelled": ["Cancelled"],
};

export default async function invoicePage({ invoiceId }) {
  const path = `/invoices/${invoiceId}`;
  const [stored, billing] = await Promise.all([api.get(path), api.get("/billing")]);
  const isPayer = billing.processor && billing.invoices.some((each) => each.order_id === stored.order_id);
  // The payer may have just come back from their bank.
  const invoice = isPayer && stored.payable ? await api.post(`${path}/refresh`).catch(() => stored) : stored;
  const total = money(invoice.total, invoice.currency);
  // The API adds refunds as a last line, which the total does not count.
  const issued = invoice.refunded > 0 ? invoice.line_items.slice(0, -1) : invoice.line_items;
  const actions = [
    button("PDF", () => download(`${path}/pdf`, `invoice-${invoice.order_number}.pdf`), { icon: "download" }),
    invoice.payable && isPayer && button(`Pay ${total}`, () => pay(invoice, billing, total), { kind: "primary" }),
    invoice.status === "completed" && invoice.total > 0 && may("admin") &&
    button("Refund", () => refund(invoice, path)),
    invoice.payable && may("admin") && operatorMenu(invoice, path),
  ];
  return [
    pageHeader(`Invoice ${invoice.order_number}`, {
      parent: ["Billing", "#/billing"],
      about: badge(...STATUSES[invoice.status]),
      actions,
    }),
    invoice.payable && invoice.failure && notice("bad", `The last payment failed: ${invoice.failure}`),
    invoice.refund_owed > 0 && owedNotice(invoice, path),
    card(null, invoiceLines({ ...invoice, line_items: issued })),
    invoice.credit_notes.length > 0 && creditNotesCard(invoice, path),
    card(
      null,
      facts({
        "Account": invoice.account_name,
        "Billed to": invoice.billed_to.map((line) => h("div", line)),
        "Tax number": invoice.customer_tax_number || false,
        "Our tax number": invoice.issuer_tax_number || false,
        "Refunded": invoice.refunded > 0 && money(invoice.refunded, invoice.currency),
        "Issued": day(invoice.created_at),
        "Period": invoice.period,
        "Paid": Boolean(invoice.paid_on) && [day(invoice.paid_on), invoice.payment_method].filter(Boolean).join(", "),
      }),
    ),
  ];
}

function owedNotice(invoice, path) {
  const owed = money(invoice.refund_owed, invoice.currency);
  const settle = () =>
    formDialog({
      title: `Have you paid ${owed} to ${invoice.account_name}?`,
      intro: "This moves no money. If you refund it again at the payment processor, there is nothing to record.",
      fields: [],
      submit: "Record as paid",
      onSubmit: () => api.post(`${path}/settle-refund`),
    });
  const text = `A refund of ${owed} was sent back by the bank, and is still owed.`;
  return notice("bad", text, may("admin") && smallButton("Paid another way", settle));
}

function creditNotesCard({ credit_notes: notes, currency }, path) {
  const save = (note) => download(`${path}/credit-notes/${note.credit_note_id}/pdf`, `${note.number}.pdf`);
  const columns = [
    { label: "Credit note", cell: (note) => titled(note.number, note.reason) },
    { label: "Date", cell: (note) => day(note.created_at), kind: "muted" },
    { label: "Refunded", cell: (note) => money(note.total, currency), kind: "number" },
    actionsColumn((note) => iconButton("download", `Download ${note.number}`, () => save(note))),
  ];
  return card("Refunds", table(columns, notes));
}

function refund(invoice, path) {
  const left = (invoice.total - invoice.refunded).toFixed(2);
  // However often the form is sent, it is one refund.
  const reference = `after ${invoice.credit_notes.length} credit notes`;
  confirmDanger({
    title: `Refund invoice ${invoice.order_number} of ${invoice.account_name}?`,
    intro: "A credit note is mailed. A payment by card or bank debit goes back the same way. " +
      "If you marked the invoice as paid, you return the money yourself.",
    fields: [
      {
        name: "amount",
        label: "Amount, with tax",
        type: "number",
        step: "0.01",
        value: left,
        max: left,
        required: true,
      },
      { name: "reason", label: "Reason", hint: "It is printed on the credit note." },
    ],
    submit: "Refund",
    onSubmit: (values) => api.post(`${path}/refund`, { ...values, reference }),
  });
}

function pay(invoice, { payment_methods: methods, processor }, total) {
  const newCard = () => location.assign(`./card?invoice=${invoice.order_id}`);
  const usable = methods.filter((each) => each.verified).toSorted((a, b) => b.is_default - a.is_default);
  if (!usable.length) return newCard();
  formDialog({
    title: `Pay invoice ${invoice.order_number}`,
    fields: [
      { name: "payment_id", label: "Pay with", options: usable.map((each) => [each.token, methodName(each)]) },
      processor.publishable_key && h("div", button("Use another card", newCard, { kind: "text" })),
    ],
    submit: `Pay ${total}`,
    onSubmit: (values) => api.post("/billing/pay-invoice", { ...values, value: invoice.order_id }),
    after: ({ redirect, message }) => {
      if (redirect) return location.assign(redirect);
      toast(message);
      return reload();
    },
  });
}

function operatorMenu(invoice, path) {
  const name = `invoice ${invoice.order_number} of ${invoice.account_name}`;
  const markPaid = () =>
    formDialog({
      title: `Mark ${name} as paid?`,
      intro: "A receipt is mailed.",
      fields: [{ name: "payment_method", label: "Paid by", placeholder: "Bank transfer" }],
      submit: "Mark as paid",
      onSubmit: (values) => api.post(`${path}/mark-paid`, values),
    });
  const cancel = () =>
    confirmDanger({
      title: `Cancel ${name}?`,
      intro: "It keeps its number, and can no longer be paid.",
      submit: "Cancel invoice",
      onSubmit: () => api.post(`${path}/cancel`),
    });
  return menu("Invoice actions", [{ label: "Mark as paid", action: markPaid }, {
    label: "Cancel invoice",
    action: cancel,
    danger: true,
  }]);
}

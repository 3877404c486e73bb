import { api } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { words } from "../../core/format.js";
import { reload } from "../../core/router.js";
import { menu } from "../../widgets/buttons.js";
import { confirmDanger } from "../../widgets/dialogs.js";
import { badge, card, titled } from "../../widgets/layout.js";
import { empty } from "../../widgets/states.js";
import { actionsColumn, table } from "../../widgets/table.js";
import { askForDeposits } from "./deposits.js";

export function methodName({ method }) {
  return `${method.bank_name || words(method.brand)} ending in ${method.last4}`;
}

export function methodsCard({ payment_methods: methods, processor, currency }) {
  const state = (each) => each.verified ? each.is_default && badge("Primary", "info") : badge("Not verified", "warn");
  const columns = [
    { label: "Method", cell: (each) => titled(methodName(each), each.expires && `Expires ${each.expires}`) },
    { label: "State", cell: state },
    actionsColumn(actions),
  ];
  const add = processor.publishable_key && [
    h("a.button.small", { href: "./card" }, "Add card"),
    currency.toUpperCase() === "USD" && h("a.button.small", { href: "./card?bank" }, "Add bank account"),
  ];
  return card("Payment methods", table(columns, methods, empty("No payment method yet")), add);
}

function actions(method) {
  const path = `/billing/payment-methods/${method.token}`;
  const remove = () =>
    confirmDanger({
      title: `Remove ${methodName(method)}?`,
      intro: "It is removed at the payment processor too, and is not charged again.",
      submit: "Remove",
      onSubmit: () => api.delete(path),
    });
  return menu(`Actions for ${methodName(method)}`, [
    !method.verified && { label: "Verify", action: () => verify(method) },
    method.verified && !method.is_default &&
    { label: "Make primary", action: () => api.put(`${path}/primary`).then(reload) },
    { label: "Remove", action: remove, danger: true },
  ]);
}

function verify(method) {
  const send = (proof) => api.post("/billing/ach/verify", { token_id: String(method.token), ...proof });
  askForDeposits(methodName(method), send);
}

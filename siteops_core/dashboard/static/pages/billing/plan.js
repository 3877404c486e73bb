import { api } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { bytes, day, number } from "../../core/format.js";
import { may } from "../../core/session.js";
import { menu, smallButton } from "../../widgets/buttons.js";
import { confirmDanger, formDialog } from "../../widgets/dialogs.js";
import { card, facts, notice, padded } from "../../widgets/layout.js";
import { empty } from "../../widgets/states.js";
import { invoiceLines } from "./lines.js";
import { editPlan } from "./plan_form.js";
import { editTaxStatus } from "./tax.js";
import { intervalField, recurringPrice } from "./terms.js";

export async function planCard(account, isOwner, title = "Plan") {
  const subscription = await api.get(`/subscriptions/${account.account_id}`);
  const { plan, next_invoice: next } = subscription;
  const actions = [
    may("admin") && smallButton("Edit", () => editPlan(account, subscription), "Edit plan"),
    (isOwner || may("admin")) && menu("Plan actions", [
      { label: may("admin") ? "Tax" : "Tax number", action: () => editTaxStatus(account) },
      !may("admin") && { label: "Ask for a change", action: () => askForChange(account, plan, next.currency) },
      !may("admin") && { label: "Ask to cancel", action: () => askToCancel(account), danger: true },
    ]),
  ];
  if (!plan.name && !plan.next_renewal) return card(title, empty("No plan"), actions);
  const share = (used, limit, unit = "") => limit === "" ? used : `${used} of ${number(limit)}${unit}`;
  const price = recurringPrice(plan.price, plan.interval, next.currency);
  const renews = day(plan.next_renewal) + (plan.auto_pay === "true" ? ", paid automatically" : "");
  return card(title, [
    next.obstacle ? padded(notice("warn", `This account is not being invoiced. ${next.obstacle}`)) : null,
    facts({
      "Name": plan.name,
      "Base price": plan.billing_mode === "per_site" ? `${price} for each site` : price,
      [next.obstacle ? "Due" : "Renews"]: plan.next_renewal ? renews : "It is not billed",
      "Sites": share(number(plan.usage.sites), plan.limits.sites),
      "Storage": share(bytes(plan.usage.storage), plan.limits.storage, " GB"),
      "Visits": share(number(plan.usage.visits), plan.limits.visits),
    }),
    next.date && [h("h3.entry", "Next invoice, at today's usage"), invoiceLines(next)],
  ], actions);
}

async function askForChange({ account_id }, plan, currency) {
  const { hosting_plans: offers } = await api.get("/configurations");
  const options = offers.map((
    each,
  ) => [each.name, `${each.name}, ${recurringPrice(each.price, each.interval, currency)}`]);
  formDialog({
    title: "Ask for another plan",
    intro: "Nothing changes until we have answered you.",
    fields: [
      { name: "name", label: "Plan", required: true, half: true, ...(offers.length > 0 && { options }) },
      intervalField(plan.interval),
    ],
    submit: "Send request",
    done: "Your request has been sent.",
    onSubmit: (plan) => api.post("/billing/request-plan-changes", { subscription: { account_id, plan } }),
  });
}

function askToCancel({ account_id, name }) {
  confirmDanger({
    title: `Ask to cancel the plan of ${name}?`,
    intro: "The plan and its sites go on until we have answered you.",
    submit: "Send request",
    done: "Your request has been sent.",
    onSubmit: () => api.post("/billing/cancel-plan", { subscription: { account_id } }),
  });
}

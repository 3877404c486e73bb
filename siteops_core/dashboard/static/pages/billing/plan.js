import { api, basedOn } from "../../core/api.js";
import { bytes, day, number } from "../../core/format.js";
import { may } from "../../core/session.js";
import { smallButton } from "../../widgets/buttons.js";
import { formDialog } from "../../widgets/dialogs.js";
import { card, facts } from "../../widgets/layout.js";
import { empty } from "../../widgets/states.js";
import { recurringPrice, termsFields, termsOf } from "./terms.js";

export async function planCard(account) {
  const [subscription, { currency }] = await Promise.all([
    api.get(`/subscriptions/${account.account_id}`),
    api.get("/billing"),
  ]);
  const { plan } = subscription;
  const edit = may("admin") && smallButton("Edit", () => editPlan(account, subscription), "Edit plan");
  if (!plan.name && !plan.next_renewal) return card("Plan", empty("No plan"), edit);
  const share = (used, limit, unit = "") => limit === "" ? used : `${used} of ${number(limit)}${unit}`;
  const price = recurringPrice(plan.price, plan.interval, currency);
  return card(
    "Plan",
    facts({
      "Name": plan.name,
      "Price": plan.billing_mode === "per_site" ? `${price} for each site` : price,
      "Renews": plan.next_renewal
        ? day(plan.next_renewal) + (paysItself(plan) ? ", paid automatically" : "")
        : "It is not billed",
      "Sites": share(number(plan.usage.sites), plan.limits.sites),
      "Storage": share(bytes(plan.usage.storage), plan.limits.storage, " GB"),
      "Visits": share(number(plan.usage.visits), plan.limits.visits),
    }),
    edit,
  );
}

function paysItself(plan) {
  return plan.auto_pay === "true";
}

async function editPlan(account, subscription) {
  const { plan } = subscription;
  const { hosting_plans: offers } = await api.get("/configurations");
  const [renewalDay = "", renewalTime = "00:00:00"] = plan.next_renewal.split(" ");
  const options = [["", "Terms of its own"], ...offers.map((offer, index) => [index, offer.name])];
  const onchange = ({ target }) => target.value && takeOver(offers[target.value], target.form);
  formDialog({
    title: `Plan of ${account.name}`,
    fields: [
      offers.length > 0 && { label: "Start from", options, onchange },
      { name: "name", label: "Name", value: plan.name, required: true, half: true },
      { name: "renewal", label: "Next invoice", type: "date", value: renewalDay, half: true },
      ...termsFields(plan, "No limit"),
      { name: "auto_pay", label: "Charge the owner's primary method", type: "checkbox", checked: paysItself(plan) },
    ],
    submit: "Save plan",
    onSubmit: ({ renewal, ...terms }) => {
      const changes = { ...termsOf(terms), next_renewal: renewal && `${renewal} ${renewalTime}` };
      return basedOn(subscription).put(`/accounts/${account.account_id}/plan`, { plan: changes });
    },
  });
}

function takeOver({ name, price, interval, limits: { sites, storage, visits } }, form) {
  for (const [field, value] of Object.entries({ name, price, interval, sites, storage, visits })) {
    form.elements[field].value = value;
  }
}

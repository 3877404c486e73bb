import { api } from "../../core/api.js";
import { bytes, day, money, number } from "../../core/format.js";
import { may } from "../../core/session.js";
import { smallButton } from "../../widgets/buttons.js";
import { formDialog } from "../../widgets/dialogs.js";
import { card, facts } from "../../widgets/layout.js";
import { empty } from "../../widgets/states.js";

const INTERVALS = { 1: "a month", 3: "a quarter", 6: "a half-year", 12: "a year" };

export async function planCard(account) {
  const [{ plan }, { currency }] = await Promise.all([
    api.get(`/subscriptions/${account.account_id}`),
    api.get("/billing"),
  ]);
  const edit = may("admin") && smallButton("Edit", () => editPlan(account, plan), "Edit plan");
  if (!plan.name && !plan.next_renewal) return card("Plan", empty("No plan"), edit);
  const share = (used, limit, unit = "") => limit === "" ? used : `${used} of ${number(limit)}${unit}`;
  const price = `${money(plan.price, currency)} ${INTERVALS[plan.interval]}${
    plan.billing_mode === "per_site" ? " for each site" : ""
  }`;
  return card(
    "Plan",
    facts({
      "Name": plan.name,
      "Price": price,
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

/** The API replaces the whole plan, so what the form does not show is sent back as it came. */
function editPlan(account, plan) {
  const [renewalDay = "", renewalTime = "00:00:00"] = plan.next_renewal.split(" ");
  const limit = (name, label) => ({
    name,
    label,
    type: "number",
    min: 0,
    step: "any",
    value: plan.limits[name],
    placeholder: "No limit",
    half: true,
  });
  formDialog({
    title: `Plan of ${account.name}`,
    fields: [
      { name: "name", label: "Name", value: plan.name, required: true, half: true },
      { name: "renewal", label: "Next invoice", type: "date", value: renewalDay, half: true },
      {
        name: "price",
        label: "Price",
        type: "number",
        min: 0,
        step: "0.01",
        value: plan.price,
        required: true,
        half: true,
      },
      { name: "interval", label: "For", options: Object.entries(INTERVALS), value: plan.interval, half: true },
      limit("sites", "Sites"),
      limit("storage", "Storage in GB"),
      limit("visits", "Visits"),
      { name: "auto_pay", label: "Charge the owner's primary method", type: "checkbox", checked: paysItself(plan) },
    ],
    submit: "Save plan",
    onSubmit: ({ sites, storage, visits, renewal, ...terms }) => {
      const changes = {
        ...terms,
        limits: { sites, storage, visits },
        next_renewal: renewal && `${renewal} ${renewalTime}`,
      };
      return api.put(`/accounts/${account.account_id}/plan`, { plan: { ...plan, ...changes, billing_user_id: null } });
    },
  });
}

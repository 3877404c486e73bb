/** What an account's plan and the plans on offer have in common. */
import { money } from "../../core/format.js";

const INTERVALS = { 1: "a month", 3: "a quarter", 6: "a half-year", 12: "a year" };
const LIMITS = { sites: "Sites", storage: "Storage in GB", visits: "Visits" };

function intervalName(months) {
  return INTERVALS[months] ?? `every ${months} months`;
}

export function recurringPrice(amount, months, currency) {
  return `${money(amount, currency)} ${intervalName(months)}`;
}

export function amountField(name, label, value) {
  return { name, label, type: "number", min: 0, step: "any", value, required: true, half: true };
}

/** An unusual interval that was set through the API stays on offer, so that saving does not change it. */
export function intervalField(months = 12) {
  const options = Object.keys({ ...INTERVALS, [months]: "" }).map((each) => [each, intervalName(each)]);
  return { name: "interval", label: "For", options, value: months, half: true };
}

/** `placeholder` says what a blank limit means. */
export function termsFields({ price, interval, limits = {} }, placeholder) {
  const limit = ([name, label]) => ({ ...amountField(name, label, limits[name]), required: false, placeholder });
  return [amountField("price", "Price", price), intervalField(interval), ...Object.entries(LIMITS).map(limit)];
}

/** The values of a form with `termsFields`, nested as the API has them. */
export function termsOf({ sites, storage, visits, ...rest }) {
  return { ...rest, limits: { sites, storage, visits } };
}

import { h } from "./dom.js";

export const NOTHING = "–";
const SECONDS_IN = { year: 31_536_000, month: 2_592_000, day: 86_400, hour: 3600, minute: 60 };
const relative = new Intl.RelativeTimeFormat("en");
const numbers = new Intl.NumberFormat(undefined, { maximumFractionDigits: 2 });

/** The API gives Unix seconds, ISO 8601, or UTC as `2025-01-31 12:00:00`. */
export function toDate(value) {
  if (/^\d+$/.test(value)) return new Date(value * 1000);
  return new Date(/^[\d-]{10} [\d:]{8}$/.test(value) ? `${value.replace(" ", "T")}Z` : value);
}

export function dateAndTime(value) {
  return value ? toDate(value).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" }) : NOTHING;
}

/** A calendar day, which is the same in every time zone. */
export function day(value) {
  return value ? toDate(value).toLocaleDateString(undefined, { dateStyle: "medium", timeZone: "UTC" }) : NOTHING;
}

/** "3 hours ago" or "in 9 days", with the exact time as its tooltip. */
export function ago(value, never = "Never") {
  if (!value) return h("span.muted", never);
  const seconds = (toDate(value) - Date.now()) / 1000;
  const [unit, size] = Object.entries(SECONDS_IN).find(([, each]) => Math.abs(seconds) >= each) ?? [];
  const text = unit ? relative.format(Math.round(seconds / size), unit) : "just now";
  return h("time", { dateTime: toDate(value).toISOString(), title: dateAndTime(value) }, text);
}

export function duration(seconds) {
  if (seconds < 90) return `${Math.round(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${number(Math.round(seconds / 360) / 10)} h`;
}

export function number(value) {
  return value === null || value === undefined ? NOTHING : numbers.format(value);
}

export function money(amount, currency) {
  return new Intl.NumberFormat(undefined, { style: "currency", currency, currencyDisplay: "narrowSymbol" }).format(
    amount,
  );
}

export function bytes(value) {
  if (!value) return value === 0 ? "0 B" : NOTHING;
  const power = Math.min(4, Math.floor(Math.log(value) / Math.log(1024)));
  return `${number(Number((value / 1024 ** power).toFixed(1)))} ${["B", "KB", "MB", "GB", "TB"][power]}`;
}

export function count(amount, noun, plural = `${noun}s`) {
  return `${number(amount)} ${amount === 1 ? noun : plural}`;
}

/** `rolled_back` as "Rolled back". */
export function words(slug) {
  return slug.replace(/[_-]/g, " ").replace(/^./, (first) => first.toUpperCase());
}

/** "a, b, c and 12 more" */
export function someOf(names, shown = 5) {
  const rest = names.length - shown;
  return names.slice(0, shown).join(", ") + (rest > 0 ? ` and ${number(rest)} more` : "");
}

export const compareNaturally = new Intl.Collator("en", { numeric: true }).compare;

import { here } from "../core/router.js";
import { segments } from "./layout.js";

/** Which of `periods`, each with a `key` and a `label`, the address asks for, and the links to choose another. */
export function choosePeriod(periods, query, usualKey) {
  const period = periods.find(({ key }) => key === query.period) ?? periods.find(({ key }) => key === usualKey);
  const links = periods.map((each) => ({
    label: each.label,
    href: here({ period: each.key }),
    isCurrent: each === period,
  }));
  return [period, segments("Period", links)];
}

/** The last `amount` days in UTC as `2025-01-31`, oldest first. */
export function lastDays(amount) {
  return Array.from(
    { length: amount },
    (_, index) => new Date(Date.now() - (amount - 1 - index) * 86_400_000).toISOString().slice(0, 10),
  );
}

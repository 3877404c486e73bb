import { api } from "../../core/api.js";
import { compareNaturally } from "../../core/format.js";
import { TONES } from "../concerns.js";

const URGENCY = Object.keys(TONES);

/** One row for each environment. `concerns` of a row are kinds, most urgent first. */
export function rowsOf(sites, accounts, { concerns, unmonitored, unchecked }) {
  const unwatched = new Set(unmonitored);
  const unanswered = new Set(unchecked);
  const accountNames = new Map(accounts.map((account) => [account.account_id, account.name]));
  const concernsOf = Map.groupBy(concerns, (concern) => concern.environment_id);
  return sites.flatMap((site) =>
    site.environments.map((environment) => {
      const account = accountNames.get(site.customer_id) ?? accountNames.get(site.account_id) ?? "";
      const alerts = concernsOf.get(environment.environment_id) ?? [];
      const kinds = alerts.map((concern) => concern.kind);
      const text = [site.name, site.site, environment.home_url, environment.address, account, ...site.labels];
      return {
        ...environment,
        site_id: site.site_id,
        name: site.name,
        account,
        alerts,
        isChecked: !unanswered.has(environment.environment_id),
        isMonitored: !unwatched.has(environment.environment_id),
        concerns: kinds,
        urgency: alerts.length ? URGENCY.indexOf(alerts[0].severity) : URGENCY.length,
        text: text.join(" ").toLowerCase(),
      };
    })
  );
}

/** The `component` filter is written as `plugins/slug` or `themes/slug`. */
export function componentOf(filters) {
  const [, type, slug] = filters.component?.match(/^(plugins|themes)\/(.+)$/) ?? [];
  return slug && { type, slug };
}

/** The ids of the environments with the chosen plugin or theme, or null if none is chosen. */
export async function environmentsRunning(filters) {
  const component = componentOf(filters);
  if (!component) return null;
  const versions = filters.version ? [{ ...component, name: filters.version }] : [];
  const { results } = await api.post("/filters/sites", { [component.type]: [{ name: component.slug }], versions });
  return new Set(results.map((match) => match.environment_id));
}

export function matching(rows, { q = "", environment, status, core, php }, running) {
  const terms = q.toLowerCase().split(/\s+/);
  return rows.filter((row) =>
    (environment === "all" || row.environment === (environment || "Production")) &&
    (!status || row.concerns.includes(status)) &&
    (!core || row.core === core) &&
    (!php || row.php_version === php) &&
    (!running || running.has(row.environment_id)) &&
    terms.every((term) => row.text.includes(term))
  );
}

/** `sort` is a field's name, after a minus for descending. */
export function sorted(rows, sort) {
  if (!sort) return rows;
  const field = sort.replace("-", "");
  const compare = (a, b) => typeof a === "number" ? a - b : compareNaturally(a ?? "", b ?? "");
  return rows.toSorted((a, b) => compare(a[field], b[field]) * (sort === field ? 1 : -1));
}

import { api } from "../../core/api.js";
import { compareNaturally } from "../../core/format.js";
import { TONES } from "../concerns.js";
import { seriesName } from "../versions.js";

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
      const labels = site.labels.map((each) => String(each?.type ?? each));
      const text = [site.name, site.site, environment.home_url, environment.address, account, ...labels];
      return {
        ...environment,
        site_id: site.site_id,
        name: site.name,
        account,
        accounts: [site.customer_id, site.account_id].map(String),
        provider: site.provider,
        labels,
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

/** The ids of the environments that run the chosen component and series, or null if neither is chosen. */
export async function environmentsRunning(filters) {
  const [some, others] = await Promise.all([withComponent(filters), withSeries(filters)]);
  return some && others ? some.intersection(others) : some ?? others;
}

/** The `series` filter is written as `database/MySQL 5.7`. */
async function withSeries({ series }) {
  if (!series) return null;
  const [kind, name] = series.split("/");
  const found = (await api.get("/fleet-versions", { environment: "all" }))[kind] ?? [];
  return new Set(found.filter((each) => seriesName(each) === name).flatMap((each) => each.environment_ids));
}

async function withComponent(filters) {
  const component = componentOf(filters);
  if (!component) return null;
  const versions = filters.version ? [{ ...component, name: filters.version }] : [];
  const { results } = await api.post("/filters/sites", { [component.type]: [{ name: component.slug }], versions });
  return new Set(results.map((match) => match.environment_id));
}

export function matching(rows, { q = "", environment, status, core, php, label, account, provider, address }, running) {
  const terms = q.toLowerCase().split(/\s+/);
  return rows.filter((row) =>
    (environment === "all" || row.environment === (environment || "Production")) &&
    (!status || row.concerns.includes(status)) &&
    (!label || row.labels.some((each) => each.toLowerCase() === label.toLowerCase())) &&
    (!account || row.accounts.includes(account)) &&
    (!provider || row.provider === provider) &&
    (!address || row.address === address) &&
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

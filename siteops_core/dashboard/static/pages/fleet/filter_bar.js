import { api } from "../../core/api.js";
import { fill, h, uniqueId } from "../../core/dom.js";
import { compareNaturally } from "../../core/format.js";
import { vendorOf } from "../../core/wording.js";
import { attempt, button } from "../../widgets/buttons.js";
import { optionsOf, picker, searchBox } from "../../widgets/fields.js";
import { CONCERNS } from "../concerns.js";
import { componentOf } from "./rows.js";

/** `change` gets the filters that changed, and has put them into `filters` by the time it returns. */
export function filterBar(filters, rows, accounts, change) {
  const inUse = (field) => [...new Set(rows.map((row) => row[field]))].filter(Boolean).sort(compareNaturally);
  const versionsOf = (field, name) => inUse(field).reverse().map((version) => [version, `${name} ${version}`]);
  const choice = (name, label, options) => picker(label, options, filters[name], (value) => change({ [name]: value }));
  const statuses = Object.entries(CONCERNS).filter(([, each]) => each.status).map((
    [kind, each],
  ) => [kind, each.status]);
  const others = inUse("environment").filter((name) => name !== "Production");
  const labels = new Map(rows.flatMap((row) => row.labels).map((each) => [each.toLowerCase(), each]));
  const ifAny = (name, label, options, least = 2) =>
    (options.length >= least || filters[name]) && choice(name, label, [["", `Any ${label.toLowerCase()}`], ...options]);
  const series = filters.series && button(`${filters.series.split("/")[1]} ×`, () => {
    series.remove();
    change({ series: "" });
  }, { title: "Remove this filter" });
  return h(
    "div.row.fleet-filters",
    searchBox("Search sites", filters.q ?? "", (q) => change({ q })),
    componentFilter(filters, change),
    series,
    ifAny("label", "Label", [...labels].sort(([a], [b]) => compareNaturally(a, b)), 1),
    ifAny("account", "Account", optionsOf(accounts, "account_id")),
    ifAny("provider", "Provider", inUse("provider").map((slug) => [slug, vendorOf(slug)])),
    ifAny("address", "Server", inUse("address")),
    choice("core", "WordPress version", [["", "Any WordPress"], ...versionsOf("core", "WordPress")]),
    choice("php", "PHP version", [["", "Any PHP"], ...versionsOf("php_version", "PHP")]),
    choice("status", "Status", [["", "Any status"], ...statuses]),
    choice("environment", "Environment", [["", "Production"], ...others, ["all", "All environments"]]),
  );
}

function componentFilter(filters, change) {
  const suggestions = h("datalist", { id: uniqueId() });
  const versionHolder = h("span", { hidden: true });
  const label = "Plugin or theme";
  const input = h("input", { ariaLabel: label, placeholder: label, value: componentOf(filters)?.slug ?? "" });
  const known = api.get("/site-filters");
  input.setAttribute("list", suggestions.id);

  async function showVersions() {
    const component = componentOf(filters);
    versionHolder.hidden = true;
    if (!component) return;
    const seen = await api.get(`/filters/${encodeURIComponent(component.slug)}/versions`);
    const versions = seen.flatMap((each) => each.versions).filter((each) => each.type === component.type);
    const options = [
      ["", "Any version"],
      ...versions.reverse().map((each) => [each.name, `${each.name} (${each.count})`]),
    ];
    fill(versionHolder, picker("Version", options, filters.version, (version) => change({ version })));
    versionHolder.hidden = component.slug !== componentOf(filters)?.slug;
  }

  /** While typing, only a known name counts. An unknown one that is entered matches no site. */
  async function choose(event) {
    const options = await known;
    const slug = input.value.trim();
    const found = options.find((option) => option.name === slug);
    const component = slug && `${found?.type ?? "plugins"}/${slug}`;
    if ((event.type === "input" && slug && !found) || component === (filters.component ?? "")) return;
    change({ component, version: "" });
    await showVersions();
  }

  input.oninput = input.onchange = (event) => attempt(() => choose(event));
  attempt(async () =>
    fill(suggestions, (await known).map((option) => h("option", { value: option.name }, option.title)))
  );
  attempt(showVersions);
  return [input, suggestions, versionHolder];
}

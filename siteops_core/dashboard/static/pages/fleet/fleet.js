import { api } from "../../core/api.js";
import { fill, h } from "../../core/dom.js";
import { count, number } from "../../core/format.js";
import { go, remember } from "../../core/router.js";
import { may } from "../../core/session.js";
import { addButton, attempt, button } from "../../widgets/buttons.js";
import { card, pageHeader, toolbar } from "../../widgets/layout.js";
import { empty } from "../../widgets/states.js";
import { addSite } from "./add_site.js";
import { bulkActions } from "./bulk_actions.js";
import { filterBar } from "./filter_bar.js";
import { environmentsRunning, matching, rowsOf, sorted } from "./rows.js";
import { siteList } from "./site_list.js";

export default async function fleetPage({ query: filters }) {
  const [sites, accounts, attention, firstRunning] = await Promise.all([
    api.get("/sites"),
    api.get("/accounts"),
    api.get("/attention"),
    environmentsRunning(filters),
  ]);
  const header = pageHeader("Sites", {
    actions: [button("Versions", () => go("/versions")), may("admin") && addButton("Add site", addSite)],
  });
  if (!sites.length) return [header, card(null, empty("No sites yet", "A site needs only SSH and PHP."))];

  const rows = rowsOf(sites, accounts, attention);
  const selected = new Set();
  const footer = h("footer");
  const list = siteList({ selected, onSelect: showFooter, onSort: (sort) => change({ sort }) });
  let running = firstRunning;
  let ordered = sorted(rows, filters.sort);
  let shown = [];
  let latestChange = 0;

  async function change(changes) {
    Object.assign(filters, changes);
    remember(filters);
    if ("sort" in changes) ordered = sorted(rows, filters.sort);
    if ("component" in changes || "version" in changes || "series" in changes) {
      const thisChange = ++latestChange;
      const found = await environmentsRunning(filters);
      if (thisChange !== latestChange) return;
      running = found;
    }
    showRows();
  }

  function showRows() {
    shown = matching(ordered, filters, running);
    list.show(shown, filters.sort);
    showFooter();
  }

  /** A selection outlasts the filters, so that it can be gathered by several searches. */
  function showFooter() {
    const hidden = selected.size - shown.filter((row) => selected.has(row)).length;
    const total = count(shown.length, filters.environment === "all" ? "environment" : "site");
    if (!selected.size) return fill(footer, toolbar(h("span.muted", { role: "status" }, total)));
    const summary = [
      h("strong", { role: "status" }, `${number(selected.size)} selected`),
      hidden > 0 && h("span.toned.warn", `${number(hidden)} hidden by the filters`),
      button("Clear", list.clearSelection, { kind: "text" }),
    ];
    fill(footer, toolbar(summary, bulkActions([...selected], filters)));
  }

  showRows();
  return [
    header,
    filterBar(filters, rows, accounts, (changes) => attempt(() => change(changes))),
    h("section.card.fleet", list.element, footer),
  ];
}

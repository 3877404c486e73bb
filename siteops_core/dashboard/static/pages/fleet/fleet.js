import { api } from "../../core/api.js";
import { fill, h } from "../../core/dom.js";
import { count, number } from "../../core/format.js";
import { go, REFRESH_MS, remember } from "../../core/router.js";
import { may } from "../../core/session.js";
import { addButton, attempt, button, menu } from "../../widgets/buttons.js";
import { card, pageHeader, toolbar } from "../../widgets/layout.js";
import { empty } from "../../widgets/states.js";
import { addSite } from "./add_site.js";
import { bulkActions } from "./bulk_actions.js";
import { filterBar } from "./filter_bar.js";
import { environmentsRunning, matching, rowsOf, sorted } from "./rows.js";
import { siteCards } from "./site_cards.js";
import { siteList } from "./site_list.js";
import { viewsMenu } from "./views.js";

export default async function fleetPage({ query: filters, signal }) {
  const [sites, accounts, attention, firstRunning, views] = await Promise.all([
    api.get("/sites"),
    api.get("/accounts"),
    api.get("/attention"),
    environmentsRunning(filters),
    api.get("/me/views"),
  ]);
  const isCards = filters.layout === "cards";
  const turn = () => go("/sites", { ...filters, layout: isCards ? "" : "cards" });
  const header = pageHeader("Sites", {
    actions: [
      sites.length > 0 && [viewsMenu(views, filters), button(isCards ? "Show as rows" : "Show as cards", turn)],
      menu("More about the fleet", [
        { label: "Versions", action: () => go("/versions") },
        may("admin") && { label: "Deleted sites", action: () => go("/deleted-sites") },
      ]),
      may("admin") && addButton("Add site", addSite),
    ],
  });
  if (!sites.length) return [header, card(null, empty("No sites yet", "A site needs only SSH and PHP."))];

  const rows = rowsOf(sites, accounts, attention);
  const selected = new Set();
  const footer = h("footer");
  const list = (isCards ? siteCards : siteList)({
    selected,
    signal,
    onSelect: showFooter,
    onSort: (sort) => change({ sort }),
  });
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

  /** In place, so that the selection and the scrolling stay. If it fails, the next one tries again. */
  async function refreshHealth() {
    const fresh = !document.hidden && await api.get("/attention").catch(() => null);
    if (!fresh) return;
    rowsOf(sites, accounts, fresh).forEach((row, index) => Object.assign(rows[index], row));
    if (filters.status && matching(ordered, filters, running).length !== shown.length) showRows();
    list.redraw();
  }

  const refreshing = setInterval(refreshHealth, REFRESH_MS);
  if (signal.aborted) clearInterval(refreshing);
  signal.addEventListener("abort", () => clearInterval(refreshing));
  showRows();
  return [
    header,
    filterBar(filters, rows, accounts, (changes) => attempt(() => change(changes))),
    h("section.card.fleet", list.element, footer),
  ];
}

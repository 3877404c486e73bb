import { h } from "../../core/dom.js";
import { bytes, NOTHING, number } from "../../core/format.js";
import { href } from "../../core/router.js";
import { badge } from "../../widgets/layout.js";
import { empty } from "../../widgets/states.js";
import { virtualList } from "../../widgets/virtual_list.js";
import { CONCERNS, TONES } from "../concerns.js";
import { environmentLabel, sitePath } from "../site/paths.js";

const COLUMNS = [
  { field: "name", label: "Site", cell: name },
  { field: "urgency", label: "Status", cell: health },
  { field: "account", label: "Account", cell: (row) => h("span.clip.muted", row.account), kind: "roomy" },
  { field: "core", label: "WordPress", cell: (row) => h("span.clip", row.core || NOTHING), kind: "extra" },
  { field: "php_version", label: "PHP", cell: (row) => h("span.clip", row.php_version || NOTHING), kind: "extra" },
  { field: "storage", label: "Storage", cell: (row) => bytes(row.storage || null), kind: "number roomy" },
  { field: "visits", label: "Visits", cell: (row) => number(row.visits || null), kind: "number roomy" },
];

function name(row) {
  const address = href(sitePath(row.site_id, row.environment));
  const labels = row.labels.length > 0 && h("small.clip.muted.labels", row.labels.join(", "));
  return [h("a.clip", { href: address }, row.name), row.environment !== "Production" && badge(row.environment), labels];
}

export function health({ alerts, core, isMonitored, isChecked }) {
  if (!core && !alerts.length) return h("span.health", "Not read yet");
  if (!alerts.length && !isChecked) {
    return h("span.health", { title: "The uptime monitor has no current answer for it." }, "Not checked");
  }
  if (!alerts.length) {
    return h("span.health", { className: isMonitored ? "good" : "" }, isMonitored ? "OK" : "Not monitored");
  }
  const words = [...new Set(alerts.map((each) => CONCERNS[each.kind]?.status ?? each.title))];
  const more = words.length > 1 && ` +${words.length - 1}`;
  return h("span.health", { className: TONES[alerts[0].severity], title: words.join(", ") }, words[0], more);
}

/** The fleet's table. It keeps the set `selected` up to date; a click with Shift takes in a whole range. */
export function siteList({ selected, onSelect, onSort }) {
  const list = virtualList({ rowHeight: 38, drawRow });
  const all = h("input", { type: "checkbox", ariaLabel: "Select all", onclick: () => choose(rows, all.checked) });
  const headings = COLUMNS.map(({ field, label, kind }) => {
    const onclick = () => onSort(order === field ? `-${field}` : field);
    return h("div", { role: "columnheader", className: kind }, h("button", { onclick }, label));
  });
  const none = empty("No site matches", "Loosen the search or the filters.");
  const head = h("div.headings", { role: "row" }, h("div", { role: "columnheader" }, all), headings);
  const grid = h("div", { role: "table", ariaLabel: "Sites" }, head, list.element);
  const element = h("div.rows", grid, none);
  let rows = [], order, lastClicked;

  function drawRow(row, index) {
    const onclick = ({ shiftKey, target }) => {
      const from = shiftKey ? lastClicked ?? index : index;
      lastClicked = index;
      choose(rows.slice(Math.min(from, index), Math.max(from, index) + 1), target.checked);
    };
    const box = h("input", {
      type: "checkbox",
      ariaLabel: `Select ${environmentLabel(row)}`,
      checked: selected.has(row),
      onclick,
    });
    const cells = COLUMNS.map(({ cell, kind }) => h("div", { role: "cell", className: kind }, cell(row)));
    return h("div", { role: "row" }, h("div", { role: "cell" }, box), cells);
  }

  function choose(chosen, isOn) {
    for (const row of chosen) selected[isOn ? "add" : "delete"](row);
    for (const [row, drawn] of list.rowsInView()) drawn.querySelector("input").checked = selected.has(row);
    markAll();
    onSelect();
  }

  function markAll() {
    all.checked = rows.length > 0 && rows.every((row) => selected.has(row));
    all.indeterminate = !all.checked && rows.some((row) => selected.has(row));
  }

  function show(newRows, sort) {
    [rows, order, lastClicked] = [newRows, sort, undefined];
    COLUMNS.forEach(({ field }, index) => {
      headings[index].ariaSort = { [field]: "ascending", [`-${field}`]: "descending" }[sort] ?? null;
    });
    grid.ariaRowCount = rows.length + 1;
    none.hidden = rows.length > 0;
    list.show(rows);
    markAll();
  }

  return { element, show, redraw: list.redraw, clearSelection: () => choose([...selected], false) };
}

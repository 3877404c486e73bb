import { fill, h } from "../core/dom.js";
import { count, number } from "../core/format.js";
import { address, remember } from "../core/router.js";
import { smallButton } from "./buttons.js";
import { searchBox } from "./fields.js";
import { card, toolbar } from "./layout.js";
import { empty } from "./states.js";

/**
 * A column is `{label, cell, kind}`. Its kind holds CSS classes: `number`, `fit`, `name`, `actions`, `extra` for what
 * a phone leaves out, or `long` for what it puts on a line of its own. Long lists come a batch at a time.
 * @template Row
 * @param {(false | { label?: string, kind?: string, cell: (row: Row) => unknown })[]} columns
 * @param {Row[]} rows
 */
export function table(columns, rows, whenEmpty = empty("Nothing here yet"), batchSize = 100) {
  if (!rows.length) return whenEmpty;
  const used = columns.filter(Boolean);
  const body = h("tbody");
  const rest = h("span.muted");
  const more = h("footer.row", smallButton("Show more", showMore), rest);

  function showMore() {
    const batch = rows.slice(body.rows.length, body.rows.length + batchSize);
    body.append(...batch.map((row) => h("tr", used.map(({ cell, kind }) => h("td", { className: kind }, cell(row))))));
    rest.textContent = `${number(body.rows.length)} of ${number(rows.length)}`;
    more.hidden = body.rows.length === rows.length;
  }

  showMore();
  const heading = ({ label, kind }) => h("th", { className: kind, scope: "col" }, label ?? h("span.unseen", "Actions"));
  return h("div.table", h("table", h("thead", h("tr", used.map(heading))), body), more);
}

export function actionsColumn(cell) {
  return { kind: "actions", cell: (row) => h("div.row", cell(row)) };
}

/** A table under a search box, whose text stays in the address. `textOf` gives what a row is found by. */
export function searchableTable({ noun, columns, rows, textOf, whenEmpty, actions }) {
  const holder = card();
  const total = h("span.muted", { role: "status" });
  const start = address().query.q ?? "";

  function show(wanted) {
    const found = rows.filter((row) => textOf(row).toLowerCase().includes(wanted.trim().toLowerCase()));
    total.textContent = count(found.length, noun);
    fill(holder, table(columns, found, rows.length ? empty(`No ${noun} matches`) : whenEmpty));
  }

  show(start);
  const search = searchBox(`Search ${noun}s`, start, (q) => {
    remember({ ...address().query, q });
    show(q);
  });
  return [toolbar([search, total], actions), holder];
}

import { h } from "../core/dom.js";
import { count, number } from "../core/format.js";
import { notice } from "./layout.js";

/** What a restore, a copy or a move did and left, or in a dry run would. */
export function changeReport({ dry_run: isDryRun, tables, written, removed, left, lost, old_address: oldAddress }) {
  const losses = Object.entries(lost)
    .map(([name, amount]) => name === "uploads" ? count(amount, "upload") : `${count(amount, "row")} in ${name}`)
    .join(", ");
  const would = isDryRun ? " to be" : "";
  return h(
    "div",
    losses && notice("bad", `Newer data that ${isDryRun ? "would be lost" : "was replaced"}: ${losses}.`),
    isDryRun && !losses && notice("good", "No newer data would be lost."),
    listed(`Tables${would} replaced`, { count: tables.length, first: tables }),
    listed(`Files${would} written`, written),
    listed(`Paths${would} removed`, removed),
    Object.entries(left).map(([reason, paths]) => listed(`Left as they are, because ${reason}`, paths)),
    listed("The old address remains", oldAddress),
  );
}

function listed(title, { count: total, first }) {
  const more = total > first.length ? [`and ${number(total - first.length)} more`] : [];
  return total > 0 &&
    h(
      "details",
      h("summary", `${title} (${number(total)})`),
      h("pre.output", { tabIndex: 0 }, [...first, ...more].join("\n")),
    );
}

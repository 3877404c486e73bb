import { h } from "../core/dom.js";

const MOST_LINES = 5000;
const ENTITIES = { "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#x27;": "'", "&amp;": "&" };
const KINDS = { "+": "added", "-": "removed", "@": "hunk" };

/** A unified diff as the API gives it, escaped for HTML. It is turned back into text, and never parsed as markup. */
export function diff(escaped) {
  const text = escaped.replace(/&(lt|gt|quot|#x27|amp);/g, (entity) => ENTITIES[entity]);
  const lines = text.slice(Math.max(0, text.search(/^@@/m))).trimEnd().split("\n");
  const shown = lines.slice(0, MOST_LINES).map((line) => h("span", { className: KINDS[line[0]] }, line || " "));
  const rest = lines.length - MOST_LINES;
  return h("pre.diff", { tabIndex: 0 }, shown, rest > 0 && h("span.hunk", `… and ${rest} more lines`));
}

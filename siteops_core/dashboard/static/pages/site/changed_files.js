import { api } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { number } from "../../core/format.js";
import { smallButton } from "../../widgets/buttons.js";
import { diff } from "../../widgets/diff.js";
import { badge } from "../../widgets/layout.js";
import { empty, later } from "../../widgets/states.js";
import { rollBack } from "./rolling_back.js";

const MOST_FILES = 1000;
const CHANGES = { A: ["Added", "good"], M: ["Modified", "info"], D: ["Deleted", "bad"] };

/** The files that a quicksave changed. Each one's diff is fetched when it is opened. */
export async function changedFiles(place, toPrevious) {
  const path = `/quicksaves/${toPrevious.hash}`;
  const lines = (await api.get(`${path}/changed`, place.scope)).content.split("\n").filter(Boolean);
  if (!lines.length) return empty("No file changed");

  function entry(line) {
    const file = line.slice(2);
    const element = h("details.changed-file", h("summary", badge(...CHANGES[line[0]] ?? CHANGES.M), h("code", file)));
    const undo = () => rollBack(place, { type: "file", value: file, title: file }, toPrevious);
    // The folder `versions` holds the quicksave's own lists, which are not on the site.
    const show = async () => [
      diff((await api.get(`${path}/filediff`, { ...place.scope, file })).content),
      !file.startsWith("versions/") && h("footer", smallButton("Undo this file", undo)),
    ];
    element.addEventListener("toggle", () => element.append(later(show)), { once: true });
    return element;
  }

  const rest = lines.length - MOST_FILES;
  return h("div", lines.slice(0, MOST_FILES).map(entry), rest > 0 && h("p.padded.muted", `And ${number(rest)} more.`));
}

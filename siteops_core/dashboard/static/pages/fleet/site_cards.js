// @ts-check
import { request } from "../../core/api.js";
import { fill, h } from "../../core/dom.js";
import { href } from "../../core/router.js";
import { button } from "../../widgets/buttons.js";
import { empty } from "../../widgets/states.js";
import { environmentLabel, sitePath } from "../site/paths.js";
import { health } from "./site_list.js";

const BATCH = 48;

/**
 * The fleet as cards, each with its latest capture. It is used as `siteList` is.
 * @param {{ selected: Set<object>, onSelect: () => void, signal: AbortSignal }} options
 */
export function siteCards({ selected, onSelect, signal }) {
  const element = h("div.site-cards");
  /** @type {Map<number, Promise<string>>} */
  const pictures = new Map();
  let [rows, most] = [[], BATCH];

  /** An `img` cannot send the nonce, so the picture is fetched. */
  async function fetchPicture({ site_id: id, environment, screenshot_base: base }) {
    const path = `/uploads/site_${id}/${environment.toLowerCase()}/screenshots/${
      encodeURIComponent(base)
    }_thumb-800.jpg`;
    return URL.createObjectURL(await (await request("GET", path, { signal })).blob());
  }

  function picture(row) {
    const holder = h("div.shot", row.screenshot ? "" : "No capture yet");
    if (row.screenshot && !pictures.has(row.environment_id)) pictures.set(row.environment_id, fetchPicture(row));
    pictures.get(row.environment_id)?.then(
      (src) => fill(holder, h("img", { src, alt: `The home page of ${environmentLabel(row)}` })),
      () => fill(holder, "The capture could not be loaded"),
    );
    return holder;
  }

  function siteCard(row) {
    const name = environmentLabel(row);
    const onclick = ({ target }) => {
      selected[target.checked ? "add" : "delete"](row);
      onSelect();
    };
    const box = h("input", { type: "checkbox", ariaLabel: `Select ${name}`, checked: selected.has(row), onclick });
    const title = h("a.clip", { href: href(sitePath(row.site_id, row.environment)) }, name);
    return h(
      "article",
      picture(row),
      h("div.line", box, title),
      h("div.line", health(row), h("small.clip", row.account)),
    );
  }

  function draw() {
    const more = () => {
      most += BATCH;
      draw();
      element.children[most - BATCH].querySelector("a").focus();
    };
    fill(
      element,
      rows.slice(0, most).map(siteCard),
      rows.length > most && button("Show more", more),
      !rows.length && empty("No site matches", "Loosen the search or the filters."),
    );
  }

  signal.addEventListener("abort", () => pictures.forEach((each) => each.then(URL.revokeObjectURL, () => {})));
  return {
    element,
    redraw: () => element.contains(document.activeElement) || draw(),
    show(newRows) {
      [rows, most] = [newRows, BATCH];
      draw();
    },
    clearSelection() {
      selected.clear();
      draw();
      onSelect();
    },
  };
}

import { fill, h } from "../core/dom.js";
import { button } from "./buttons.js";
import { icon } from "./icons.js";

const PATIENCE_MS = 200;

export function loading() {
  return h("div.skeleton", { role: "status", ariaLabel: "Loading" }, h("i"), h("i"), h("i"));
}

export function empty(title, advice, ...actions) {
  return h("div.state", h("h3", title), advice && h("p", advice), actions.length > 0 && h("div.row", actions));
}

export function failed(error, retry) {
  const content = [icon("alert"), h("h3", "This could not be loaded"), h("p", error.message)];
  return h("div.state.failed", { role: "alert" }, content, button("Try again", retry));
}

/** A part of a page that loads, and may fail, by itself. */
export function later(draw) {
  const holder = h("div.stack");
  load(holder, draw);
  return holder;
}

/** As `later`, but it first waits a moment, so that a quick part never flickers. */
export async function shortly(draw) {
  const holder = h("div.stack");
  await Promise.race([load(holder, draw), new Promise((resolve) => setTimeout(resolve, PATIENCE_MS))]);
  return holder;
}

async function load(holder, draw) {
  fill(holder, loading());
  try {
    fill(holder, await draw());
  } catch (error) {
    fill(holder, failed(error, () => load(holder, draw)));
  }
}

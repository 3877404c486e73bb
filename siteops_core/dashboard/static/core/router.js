import { empty, failed, loading } from "../widgets/states.js";
import { queryText } from "./api.js";
import { fill, h } from "./dom.js";
import { BRAND, may } from "./session.js";

export const REFRESH_MS = 30_000;
const PATIENCE_MS = 500;
const TYPING_PAUSE_MS = 400;

let routes, main, unwritten;
let visit = new AbortController();

export function startRouter(allRoutes, element) {
  routes = allRoutes;
  main = element;
  addEventListener("hashchange", arrive);
  addEventListener("click", writeAddress);
  addEventListener("change", writeAddress);
  arrive();
}

export function address() {
  const [, path, query] = location.hash.match(/^#?([^?]*)\??(.*)$/);
  return { path: path || "/", query: Object.fromEntries(new URLSearchParams(query)) };
}

export function href(path, query) {
  return `#${path}${queryText(query)}`;
}

/** A link to this page with another query. */
export function here(query) {
  return href(address().path, query);
}

export function go(path, query) {
  if (location.hash === href(path, query)) return reload();
  location.hash = href(path, query);
}

/**
 * Keep a page's own state in its address, without drawing it again. That costs more than a search does, so it waits for
 * a pause in the typing, a click or a choice.
 */
export function remember(query) {
  clearTimeout(unwritten?.timer);
  unwritten = { from: location.hash, to: here(query), timer: setTimeout(writeAddress, TYPING_PAUSE_MS) };
}

function writeAddress() {
  if (unwritten?.from === location.hash) history.replaceState(null, "", unwritten.to);
  unwritten = null;
}

/** Draw the page again from fresh data. The old one stays until the new one is ready. */
export function reload() {
  return redraw(false);
}

async function redraw(isUnasked) {
  writeAddress();
  visit.abort();
  const { signal } = visit = new AbortController();
  if (!isUnasked) main.ariaBusy = true;
  const content = await draw(signal).catch((error) => failed(error, reload));
  while (isUnasked && isInUse() && !signal.aborted) await new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
  if (signal.aborted) return;
  const focused = main.contains(document.activeElement) ? document.activeElement : null;
  fill(main, content);
  main.ariaBusy = null;
  document.title = [main.querySelector("h1")?.textContent, BRAND].filter(Boolean).join(" · ");
  const tab = main.querySelector(".tabs [aria-current]");
  tab?.parentElement.scrollTo({ left: tab.offsetLeft - innerWidth / 2 });
  if (focused) (twinOf(focused) ?? main).focus({ preventScroll: true });
}

/** For pages that follow work under way. It waits while the page is hidden or in use. */
export function reloadSoon(signal, milliseconds = 3000) {
  setTimeout(() => {
    if (signal.aborted) return;
    if (document.hidden || isInUse()) reloadSoon(signal, Math.min(milliseconds, 3000));
    else redraw(true);
  }, milliseconds);
}

/** Whether drawing the page again would take something from under its reader's hands. */
function isInUse() {
  const held = "dialog[open], .menu:popover-open, main :is(:active, input:focus, input:checked, details[open])";
  return document.querySelector(held) !== null;
}

async function arrive() {
  const drawn = reload();
  const { signal } = visit;
  const timer = setTimeout(() => signal.aborted || fill(main, loading()), PATIENCE_MS);
  await drawn;
  clearTimeout(timer);
  if (signal.aborted) return;
  scrollTo(0, 0);
  if (!main.contains(document.activeElement)) main.focus({ preventScroll: true });
}

async function draw(signal) {
  const { path, query } = address();
  const route = routes.find((each) => match(each.path, path));
  const home = h("a.button", { href: "#/" }, "Go to the overview");
  if (!route) return empty("There is no such page", "Check the address.", home);
  if (!may(route.needs)) {
    return empty("This page is not open to you", "Your account's owner can give you access.", home);
  }
  if (route.live) reloadSoon(signal, REFRESH_MS);
  const page = await import(`../pages/${route.page}.js`).catch(() => {
    throw new Error("This page could not be loaded. If the service was upgraded, reload the browser's tab.");
  });
  return page.default({ ...match(route.path, path), query, signal });
}

/** A placeholder takes only word characters and hyphens, so pages can put it into an API path as it is. */
function match(pattern, path) {
  const source = pattern.replace(/\/:(\w+)(\??)/g, "(?:/(?<$1>[\\w-]+))$2");
  const found = path.match(new RegExp(`^${source}$`));
  return found && { ...found.groups };
}

/** The control that stands for `old` on a page that was drawn again, so that the keyboard keeps its place. */
function twinOf(old) {
  const name = (element) => element.ariaLabel ?? element.textContent;
  return [...main.querySelectorAll(old.localName)].find((each) => name(each) === name(old));
}

// @ts-check
/** The search over everything that opens on Ctrl+K. */
import { call } from "./core/calls.js";
import { fill, h, uniqueId } from "./core/dom.js";
import { count } from "./core/format.js";
import { go } from "./core/router.js";
import { may, signOut } from "./core/session.js";
import { nextTheme } from "./core/theme.js";
import { attempt } from "./widgets/buttons.js";
import { dialog } from "./widgets/dialogs.js";
import { toast } from "./widgets/toasts.js";
import { environmentLabel, sitePath } from "./pages/site/paths.js";
import { NAVIGATION, ROUTES, SUBPAGES } from "./routes.js";

/** @typedef {{ label: string, kind: string, also?: string, action: () => unknown }} Found */

const MOST_SHOWN = 30;

export function openSearch() {
  const list = h("div.results", { role: "listbox", id: uniqueId(), ariaLabel: "Results", tabIndex: 0 });
  const state = h("p.muted", { role: "status" });
  const label = "Sites, domains, accounts, pages and actions";
  const input = h("input", {
    role: "combobox",
    ariaLabel: label,
    placeholder: label,
    ariaExpanded: true,
    "aria-controls": list.id,
    autocomplete: "off",
    spellcheck: false,
  });
  const element = dialog("Search", [input, list, state]);
  /** @type {Found[]} */
  let known = [...pages(), ...actions()];
  /** @type {Found[]} */
  let shown = [];
  let [current, trouble] = [0, "Loading…"];

  function point(index) {
    current = (index + shown.length) % shown.length || 0;
    [...list.children].forEach((option, at) => option.ariaSelected = at === current);
    input.setAttribute("aria-activedescendant", list.children[current]?.id ?? "");
    list.children[current]?.scrollIntoView({ block: "nearest" });
  }

  function choose(found) {
    element.close();
    attempt(found.action);
  }

  function show() {
    const all = matches(known, input.value);
    const option = (found) =>
      h(
        "div.entry",
        { role: "option", id: uniqueId(), onclick: () => choose(found) },
        h("span.clip", found.label),
        h("span.muted", found.kind),
      );
    shown = all.slice(0, MOST_SHOWN);
    fill(list, shown.map(option));
    list.hidden = !shown.length;
    state.textContent = trouble || count(all.length, "result");
    point(0);
  }

  const loaded = records().then((found) => {
    [known, trouble] = [[...known, ...found], ""];
  }, (error) => trouble = `Only pages and actions are searched. ${error.message}`).then(show);
  input.oninput = show;
  input.onkeydown = async (event) => {
    if (!["ArrowDown", "ArrowUp", "Enter"].includes(event.key)) return;
    event.preventDefault();
    if (event.key !== "Enter") return point(current + (event.key === "ArrowUp" ? -1 : 1));
    if (!shown.length) await loaded;
    if (shown[current] && element.open) choose(shown[current]);
  };
  show();
}

/**
 * Those that have every word. What begins with the text comes first.
 * @param {Found[]} known
 * @param {string} typed
 */
function matches(known, typed) {
  const text = typed.trim().toLowerCase().replace(/^https?:\/\/|\/$/g, "");
  const has = (found) =>
    text.split(/\s+/).every((word) => `${found.label} ${found.also ?? ""}`.toLowerCase().includes(word));
  const begins = (found) => Number(found.label.toLowerCase().startsWith(text));
  return known.filter(has).sort((a, b) => begins(b) - begins(a));
}

/** @returns {Found[]} */
function pages() {
  return [...NAVIGATION.flatMap((group) => group.links), ...SUBPAGES, { path: "/profile", label: "Profile" }]
    .filter(({ path }) => may(ROUTES.find((route) => route.path === path)?.needs))
    .map(({ path, label }) => ({ label, kind: "Page", action: () => go(path) }));
}

/** @returns {Found[]} */
function actions() {
  const from = (page, name) => async () => (await import(`./pages/${page}.js`))[name]();
  return [
    { label: "Add a site", needs: "admin", action: from("fleet/add_site", "addSite") },
    { label: "Add a domain", needs: "sites", action: from("domains", "addDomain") },
    { label: "Add an account", needs: "admin", action: from("accounts", "addAccount") },
    { label: "Connect a provider", action: from("providers", "addProvider") },
    { label: "Make an SSH key", needs: "admin", action: from("keys", "makeKey") },
    { label: "Plan a rollout", needs: "sites", action: from("plan_rollout", "planRollout") },
    { label: "Change the theme", action: () => toast(`Theme: ${nextTheme()}`) },
    { label: "Sign out", action: signOut },
  ].filter(({ needs }) => may(needs)).map((each) => ({ ...each, kind: "Action" }));
}

/** @returns {Promise<Found[]>} */
async function records() {
  const [places, domains, accounts] = await Promise.all([
    may("sites") ? call("GET /environments") : [],
    call("GET /domains"),
    call("GET /accounts"),
  ]);
  return [
    ...places.map((each) => ({
      label: environmentLabel(each),
      kind: "Site",
      also: each.home_url,
      action: () => go(sitePath(each.site_id, each.environment)),
    })),
    ...domains.map((each) => ({ label: each.name, kind: "Domain", action: () => go(`/domains/${each.domain_id}`) })),
    ...accounts.map((each) => ({
      label: each.name,
      kind: "Account",
      action: () => go(`/accounts/${each.account_id}`),
    })),
  ];
}

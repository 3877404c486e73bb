import { h } from "./core/dom.js";
import { address } from "./core/router.js";
import { BRAND, may, session, signOut } from "./core/session.js";
import { nextTheme } from "./core/theme.js";
import { brand } from "./widgets/brand.js";
import { iconButton } from "./widgets/buttons.js";
import { icon } from "./widgets/icons.js";
import { toast } from "./widgets/toasts.js";
import { NAVIGATION, ROUTES, SUBPAGES } from "./routes.js";
import { openSearch } from "./search.js";

/** What surrounds every page. Pages are drawn into `main`. */
export function shell() {
  const main = h("main", { tabIndex: -1 });
  const search = h(
    "button.button.search",
    { onclick: openSearch, ariaKeyShortcuts: "Control+K" },
    icon("magnifier"),
    "Search",
    h("kbd", { ariaHidden: true }, "Ctrl K"),
  );
  const sidebar = h("aside.sidebar", h("a.home", { href: "#/" }, brand(BRAND)), search, navigation(), footer());
  const opener = iconButton("menu", "Menu", () => showMenu(!sidebar.classList.contains("open")));
  const skip = h("button.button.skip", { onclick: () => main.focus() }, "Skip to content");

  function showMenu(isOpen) {
    sidebar.classList.toggle("open", isOpen);
    opener.ariaExpanded = isOpen;
  }

  function markCurrent() {
    const first = `/${address().path.split("/")[1].replace("invoices", "billing")}`;
    const section = `#${SUBPAGES.find((page) => page.path === first)?.under ?? first}`;
    for (const link of sidebar.querySelectorAll("nav a, a.me")) {
      link.ariaCurrent = link.hash === section ? "page" : null;
    }
    sidebar.querySelector("details:has([aria-current])")?.setAttribute("open", "");
    requestAnimationFrame(() => sidebar.querySelector("nav [aria-current]")?.scrollIntoView({ block: "nearest" }));
    showMenu(false);
  }

  addEventListener("hashchange", markCurrent);
  addEventListener("keydown", focusSearchOnSlash);
  addEventListener("keydown", searchOnControlK);
  sidebar.addEventListener("click", (event) => event.target.closest("a") && showMenu(false));
  markCurrent();
  return { main, frame: h("div.shell", skip, h("header.topbar", opener, brand(BRAND)), sidebar, main) };
}

function navigation() {
  const isOffered = ({ path }) => may(ROUTES.find((route) => route.path === path).needs);
  const link = (each) => h("a", { href: `#${each.path}` }, icon(each.icon), each.label);
  const group = ({ heading, isFolded, links }) => {
    const offered = links.filter(isOffered).map(link);
    if (!heading || !offered.length) return offered;
    return h("details", { open: !isFolded || offered.length < 3 }, h("summary", heading), offered);
  };
  return h("nav", { ariaLabel: "Main" }, NAVIGATION.map(group));
}

function footer() {
  const name = session.me.name || session.me.username;
  return h(
    "footer",
    h("a.me", { href: "#/profile", title: "Your profile" }, h("span.avatar", [...name][0]), h("span.clip", name)),
    iconButton("contrast", "Change theme", () => toast(`Theme: ${nextTheme()}`)),
    iconButton("leave", "Sign out", signOut),
  );
}

function focusSearchOnSlash(event) {
  const search = document.querySelector("main input[type=search]");
  if (event.key !== "/" || !search || event.target.closest("input:not([type=checkbox]), textarea, dialog")) return;
  event.preventDefault();
  search.focus();
}

function searchOnControlK(event) {
  if (event.key?.toLowerCase() !== "k" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  if (!document.querySelector("dialog[open]")) openSearch();
}

import { h } from "./core/dom.js";
import { address } from "./core/router.js";
import { BRAND, may, session, signOut } from "./core/session.js";
import { nextTheme } from "./core/theme.js";
import { NAVIGATION, ROUTES } from "./routes.js";
import { brand } from "./widgets/brand.js";
import { iconButton } from "./widgets/buttons.js";
import { icon } from "./widgets/icons.js";
import { toast } from "./widgets/toasts.js";

/** What surrounds every page. Pages are drawn into `main`. */
export function shell() {
  const main = h("main", { tabIndex: -1 });
  const sidebar = h("aside.sidebar", h("a.home", { href: "#/" }, brand(BRAND)), navigation(), footer());
  const opener = iconButton("menu", "Menu", () => showMenu(!sidebar.classList.contains("open")));
  const skip = h("button.button.skip", { onclick: () => main.focus() }, "Skip to content");

  function showMenu(isOpen) {
    sidebar.classList.toggle("open", isOpen);
    opener.ariaExpanded = isOpen;
  }

  function markCurrent() {
    const section = `#/${
      address().path.split("/")[1].replace("invoices", "billing").replace("versions", "sites").replace(
        "jump-hosts",
        "keys",
      )
    }`;
    for (const link of sidebar.querySelectorAll("nav a, a.me")) {
      link.ariaCurrent = link.hash === section ? "page" : null;
    }
    showMenu(false);
  }

  addEventListener("hashchange", markCurrent);
  addEventListener("keydown", focusSearchOnSlash);
  sidebar.addEventListener("click", (event) => event.target.closest("a") && showMenu(false));
  markCurrent();
  return { main, frame: h("div.shell", skip, h("header.topbar", opener, brand(BRAND)), sidebar, main) };
}

function navigation() {
  const isOffered = ({ path }) => may(ROUTES.find((route) => route.path === path).needs);
  const link = (each) => h("a", { href: `#${each.path}` }, icon(each.icon), each.label);
  const group = ({ heading, links }) => [heading && h("p", heading), links.filter(isOffered).map(link)];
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

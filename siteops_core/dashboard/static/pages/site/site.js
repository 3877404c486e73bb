import { api } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { ago } from "../../core/format.js";
import { href, REFRESH_MS, reload, reloadSoon } from "../../core/router.js";
import { may } from "../../core/session.js";
import { button, menu, smallButton } from "../../widgets/buttons.js";
import { confirmDanger } from "../../widgets/dialogs.js";
import { externalLink, notice, pageHeader, segments, tabs } from "../../widgets/layout.js";
import { empty, shortly } from "../../widgets/states.js";
import { runCommand } from "../fleet/bulk_actions.js";
import { allowHosts, copyOver } from "./copying.js";
import { logIn } from "./logging_in.js";
import { sitePath } from "./paths.js";
import { placeOf } from "./place.js";

/** Each is a module in this folder, whose default export gets the place and `{query, signal}`. */
const TABS = {
  overview: "Overview",
  components: "Components",
  updates: "Updates",
  quicksaves: "Quicksaves",
  backups: "Backups",
  files: "Files",
  logs: "Logs",
  captures: "Captures",
  traffic: "Traffic",
  uptime: "Uptime",
  performance: "Performance",
  timeline: "Timeline",
  tools: "Tools",
  settings: "Settings",
};

export default async function sitePage(
  { siteId, environment: wanted = "production", tab = "overview", query, signal },
) {
  const site = await api.get(`/sites/${siteId}`);
  const environment = site.environments.find((each) => each.environment.toLowerCase() === wanted.toLowerCase());
  if (!environment || !Object.hasOwn(TABS, tab)) return empty("There is no such page", "Check the address.");
  const place = placeOf(site, environment);
  const links = Object.entries(TABS).map(([name, label]) => ({
    label,
    href: place.href(name),
    isCurrent: name === tab,
  }));
  const isBeingRead = query.added && !environment.synced_at && !environment.stale;
  if (isBeingRead) reloadSoon(signal, 1000);
  else if (["overview", "uptime", "backups", "updates"].includes(tab)) reloadSoon(signal, REFRESH_MS);
  return [
    pageHeader(site.name, {
      parent: ["Sites", "#/sites"],
      about: environment.home_url && externalLink(environment.home_url),
      actions: site.status === "active" && [environmentSwitch(place, tab), actions(place)],
    }),
    isBeingRead ? notice("info", "Reading the site…") : warning(place),
    tabs("Site", links),
    await shortly(async () => (await import(`./${tab}.js`)).default(place, { query, signal })),
  ];
}

function environmentSwitch({ site, environment }, tab) {
  const choice = (each) => ({
    label: each.environment,
    href: href(sitePath(site.site_id, each.environment, tab)),
    isCurrent: each === environment,
  });
  return site.environments.length > 1 && segments("Environment", site.environments.map(choice));
}

function actions(place) {
  const target = { ...place.environment, name: place.site.name };
  return [
    button("Log in", () => logIn(place), { icon: "external", title: "Open wp-admin, signed in" }),
    menu("Site actions", [
      { label: "Run command", action: () => runCommand([target], place.watch("Command")) },
      { label: "Sync now", action: () => sync(place) },
      { label: "Back up now", action: () => place.command("backup").then(place.watch("Backup")) },
      { label: "Copy onto another…", action: () => copyOver(place) },
      place.environment.environment !== "Production" && { label: "Outgoing calls…", action: () => allowHosts(place) },
    ]),
  ];
}

function sync(place) {
  return api.get(`${place.path}/sync/data`).then(place.watch("Sync"));
}

function warning(place) {
  const { site, environment } = place;
  if (site.status !== "active") {
    const reactivate = () => api.post(`${place.sitePath}/reactivate`).then(reload);
    return notice(
      "warn",
      "This site was deleted. Its server and backups are as they were.",
      smallButton("Bring it back", reactivate),
    );
  }
  if (environment.offered_host_key_fingerprint) {
    const text =
      "The server shows another host key. All work on it has stopped until an administrator accepts that key.";
    return notice("bad", text, may("admin") && smallButton("Review key", () => acceptHostKey(place)));
  }
  if (environment.stale) {
    const age = environment.synced_at && [" What you see was read ", ago(environment.synced_at), "."];
    return notice(
      "warn",
      [`The last sync failed: ${environment.sync_error}`, age],
      smallButton("Sync again", () => sync(place)),
    );
  }
  return !environment.synced_at &&
    notice("info", "This site has not been read yet.", smallButton("Sync now", () => sync(place)));
}

function acceptHostKey({ environment, label, sitePath }) {
  const fingerprint = environment.offered_host_key_fingerprint;
  confirmDanger({
    title: `Trust the new host key of ${label}?`,
    intro: "Check it with the host first. If the server was not rebuilt or moved, someone may be posing as it.",
    fields: [h("pre.output", `Before: ${environment.host_key_fingerprint}\nNow:    ${fingerprint}`)],
    submit: "Trust key",
    onSubmit: () => api.post(`${sitePath}/environments/${environment.environment_id}/host-key`, { fingerprint }),
  });
}

import { api } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { count, number, someOf } from "../../core/format.js";
import { go, href } from "../../core/router.js";
import { may } from "../../core/session.js";
import { addButton, button } from "../../widgets/buttons.js";
import { dialog, formDialog } from "../../widgets/dialogs.js";
import { badge, card, link, pageHeader, tabs, titled, toolbar } from "../../widgets/layout.js";
import { empty } from "../../widgets/states.js";
import { searchableTable, table } from "../../widgets/table.js";
import { holdsCard } from "../rollouts.js";
import { environmentLabel, sitePath } from "../site/paths.js";
import { coreRunsTab } from "./core_runs.js";
import { policiesTab } from "./policies.js";

const STATES = {
  held: ["Held", "bad"],
  closed: ["Closed in the directory", "bad"],
  no_package: ["No package", "warn"],
  unchecked: ["Not known", "warn"],
  needs_approval: ["Needs approval", "warn"],
  stopped: ["Rollout stopped", "warn"],
  rolling_out: ["Rolling out", "info"],
  available: ["Available", "good"],
  waiting: ["Waiting"],
  blocked: ["Blocked"],
  abandoned: ["Abandoned", "warn"],
};
const BLOCKERS = {
  no_package: "no package",
  obstacle: "cannot be installed",
  excluded: "excluded",
  held: "held",
  switched_off: "updates off",
  failed_here: "failed there",
  approval: "awaiting approval",
  waiting: "release too new",
  window: "window closed",
};
const TABS = {
  releases: ["By release", releasesTab],
  sites: ["By site", sitesTab],
  holds: ["Holds", holdsTab],
  core: ["Core runs", coreRunsTab],
  policy: ["Policy", policiesTab],
};

export default async function updatesPage({ tab, ...visit }) {
  const offered = Object.keys(TABS).filter((name) => !["core", "policy"].includes(name) || may("all_sites"));
  const current = offered.includes(tab) ? tab : "releases";
  const links = offered.map((name) => ({
    label: TABS[name][0],
    href: `#/updates/${name}`,
    isCurrent: name === current,
  }));
  const about = "Each release goes out by itself in waves. One that breaks a site is put back and held.";
  return [pageHeader("Updates", { about }), tabs("Updates", links), await TABS[current][1](visit)];
}

/** The pending updates, and each environment with its site's name. */
async function load() {
  const [updates, places] = await Promise.all([api.get("/updates"), api.get("/environments")]);
  return [updates, new Map(places.map((place) => [place.environment_id, place]))];
}

const nameOf = (update) => `${update.title} ${update.version ?? ""}`.trim();
const placeLink = (place) =>
  place && link(environmentLabel(place), href(sitePath(place.site_id, place.environment, "updates")));
const upToDate = () => empty("Everything is up to date", "Each sync asks the site what it is offered.");

async function releasesTab() {
  const [updates, places] = await load();
  const chosen = new Set();
  const blockers = ({ environments }) =>
    [...Map.groupBy(environments, (each) => each.blocked_by)].filter(([blocker]) => blocker)
      .map(([blocker, members]) => `${number(members.length)} ${BLOCKERS[blocker]}`).join(", ");
  const fixes = (update) => update.fixes.length > 0 && `Fixes ${someOf(update.fixes.map((fix) => fix.title))}`;
  const state = (update) =>
    h(
      "span.row",
      badge(...STATES[update.state]),
      update.is_urgent ? badge("Urgent", "bad") : update.fixes.length > 0 && badge("Security fix", "warn"),
      update.rollout_id && link("Rollout", `#/rollouts/${update.rollout_id}`),
    );
  const reach = (update) =>
    button(count(update.environments.length, "site"), () => showSites(update, places), { kind: "text" });
  const columns = [
    { kind: "fit", cell: (update) => update.version && tick(nameOf(update), chosen, update) },
    {
      label: "Release",
      cell: (update) => titled(nameOf(update), fixes(update) || [update.type, update.slug].filter(Boolean).join(" ")),
    },
    { label: "Sites", cell: (update) => [reach(update), h("div", h("small", blockers(update)))] },
    { label: "State", cell: state },
  ];
  const applyChosen = () => {
    if (!chosen.size) throw new Error("Select the releases to apply.");
    const wanted = [...chosen].map(({ type, slug, version }) => ({ type, slug, version }));
    apply(someOf([...chosen].map(nameOf)), { updates: wanted });
  };
  return searchableTable({
    noun: "update",
    columns,
    rows: updates,
    textOf: (update) => `${nameOf(update)} ${update.slug} ${STATES[update.state][0]}`,
    whenEmpty: upToDate(),
    actions: [
      button("Apply all", () => apply("every pending update", {})),
      button("Apply selected", applyChosen, { kind: "primary" }),
    ],
  });
}

function showSites(update, places) {
  const columns = [
    { label: "Site", cell: (each) => placeLink(places.get(each.environment_id)) },
    update.type && { label: "Installed", cell: (each) => each.installed },
    { label: "Note", cell: (each) => each.detail ?? BLOCKERS[each.blocked_by] },
  ];
  dialog(nameOf(update), table(columns, update.environments), { wide: true });
}

async function sitesTab() {
  const [updates, places] = await load();
  const chosen = new Set();
  const pairs = updates.flatMap((update) => update.environments.map((each) => ({ ...each, update })));
  const rows = [...Map.groupBy(pairs, (each) => places.get(each.environment_id))].filter(([place]) => place)
    .map(([place, pending]) => ({ place, pending })).sort((a, b) => b.pending.length - a.pending.length);
  const item = ({ update, installed, blocked_by: blocker, detail }) => {
    const note = update.version ? BLOCKERS[blocker] : detail ?? STATES[update.state][0];
    const step = update.version && ` ${installed} → ${update.version}`;
    return h("div", update.title, step, " ", note && h("small", note));
  };
  const columns = [
    { kind: "fit", cell: ({ place }) => tick(environmentLabel(place), chosen, place) },
    { label: "Site", cell: ({ place }) => placeLink(place) },
    { label: "Pending", cell: ({ pending }) => pending.map(item) },
  ];
  const applyChosen = () => {
    if (!chosen.size) throw new Error("Select the sites to update.");
    const environments = [...chosen].map((place) => place.environment_id);
    apply(`what is pending on ${someOf([...chosen].map(environmentLabel))}`, { environments });
  };
  return searchableTable({
    noun: "site",
    columns,
    rows,
    textOf: ({ place, pending }) => [environmentLabel(place), ...pending.map((each) => each.update.title)].join(" "),
    whenEmpty: upToDate(),
    actions: button("Apply to selected", applyChosen, { kind: "primary" }),
  });
}

function tick(name, chosen, item) {
  const onchange = (event) => event.target.checked ? chosen.add(item) : chosen.delete(item);
  return h("input", { type: "checkbox", ariaLabel: `Select ${name}`, checked: chosen.has(item), onchange });
}

function apply(what, choice) {
  formDialog({
    title: `Apply ${what}?`,
    intro:
      "Each release goes to one site first. This approves major versions and ends any wait; windows, exclusions and holds stay.",
    fields: [{ name: "include_switched_off", label: "Also where automatic updates are off", type: "checkbox" }],
    submit: "Start rollouts",
    onSubmit: (values) => api.post("/updates/apply", { ...choice, ...values, start: true }),
    after: ({ rollouts }) => go(rollouts.length === 1 ? `/rollouts/${rollouts[0].rollout_id}` : "/rollouts"),
  });
}

async function holdsTab() {
  const holds = await api.get("/update-holds");
  const add = () =>
    formDialog({
      title: "Hold a version",
      fields: [
        {
          name: "type",
          label: "Kind",
          options: [["plugin", "Plugin"], ["theme", "Theme"], ["core", "WordPress core"]],
        },
        { name: "slug", label: "Slug", half: true },
        { name: "version", label: "Version", required: true, half: true },
        { name: "reason", label: "Reason" },
      ],
      submit: "Hold",
      onSubmit: (values) => api.post("/update-holds", values),
    });
  return [
    toolbar("No update installs a held version. A newer one starts afresh.", addButton("Hold a version", add)),
    holds.length ? holdsCard(holds) : card(null, empty("Nothing is held")),
  ];
}

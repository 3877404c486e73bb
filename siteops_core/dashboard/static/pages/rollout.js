import { api } from "../core/api.js";
import { h } from "../core/dom.js";
import { ago, count, duration, number, toDate, words } from "../core/format.js";
import { href, reload, reloadSoon } from "../core/router.js";
import { button } from "../widgets/buttons.js";
import { confirmDanger } from "../widgets/dialogs.js";
import { badge, card, link, notice, padded, pageHeader, statusBadge } from "../widgets/layout.js";
import { table } from "../widgets/table.js";
import { releaseName } from "./plan_rollout.js";
import { holdsCard } from "./rollouts.js";
import { environmentLabel, sitePath } from "./site/paths.js";

const MOST_DOTS = 120;
/** In the order in which targets are listed: what needs a look comes first. */
const TONES = { failed: "bad", rolled_back: "warn", updated: "good", pending: "", skipped: "" };

export default async function rolloutPage({ rolloutId, signal }) {
  const [rollout, holds] = await Promise.all([api.get(`/rollouts/${rolloutId}`), api.get("/update-holds")]);
  const rank = (target) => Object.keys(TONES).indexOf(target.status);
  const targets = rollout.targets.toSorted((a, b) => rank(a) - rank(b) || a.wave - b.wave);
  const waves = [...Map.groupBy(targets, (target) => target.wave)].filter(([wave]) => wave).sort(([a], [b]) => a - b);
  const held = holds.filter((hold) => releaseName(hold) === releaseName(rollout));
  const rules = `${duration(rollout.soak_seconds)} between waves, ${count(rollout.max_failures, "failure")} tolerated`;
  const about = h(
    "span.row",
    statusBadge(rollout.status),
    rollout.reverting && badge("Reverting", "warn"),
    rollout.origin === "schedule" && badge("Automatic"),
    rules,
  );
  const isSoaking = rollout.status === "running" && rollout.soak_until && toDate(rollout.soak_until) > Date.now();
  if (rollout.status === "running" || rollout.reverting) reloadSoon(signal, 2000);
  return [
    pageHeader(releaseName(rollout), { parent: ["Rollouts", "#/rollouts"], about, actions: controls(rollout) }),
    rollout.status === "halted" &&
    notice("bad", whyHalted(targets, held)),
    targets.every((target) => target.status === "skipped") && notice("warn", rollout.summary),
    isSoaking && notice("info", ["This wave's sites are checked again ", ago(rollout.soak_until), "."]),
    h("div.waves", waves.map(([wave, members]) => waveCard(wave, members, wave === rollout.wave))),
    held.length > 0 && holdsCard(held),
    card("Sites", targetsTable(targets)),
  ];
}

/** A release that broke a site is held. One that could not even be fetched is not. */
function whyHalted(targets, held) {
  const wrong = targets.filter((target) => ["failed", "rolled_back"].includes(target.status));
  const [commonest] = [...Map.groupBy(wrong, (target) => target.reason)].sort(([, a], [, b]) => b.length - a.length);
  const isUntried = !held.length && wrong.every((target) => target.status === "failed");
  const advice = isUntried
    ? "If the version or the zip's address is wrong, stop this rollout and plan another. If the cause has passed, resume."
    : "If the fault lies with the sites and not with the release, skip them and go on.";
  return `It halted after ${count(wrong.length, "site")} failed. ${commonest?.[0] ?? ""} ${advice}`;
}

function waveCard(wave, targets, isCurrent) {
  const dot = (target) => h("i", { className: TONES[target.status], title: environmentLabel(target) });
  const tally = [...Map.groupBy(targets, (target) => target.status)]
    .map(([status, members]) => `${number(members.length)} ${words(status).toLowerCase()}`);
  const content = padded(h("div.dots", targets.slice(0, MOST_DOTS).map(dot)), h("small", tally.join(", ")));
  const element = card(`Wave ${wave}`, content, h("span.muted", count(targets.length, "site")));
  element.classList.toggle("current", isCurrent);
  return element;
}

function targetsTable(targets) {
  const site = (target) =>
    link(environmentLabel(target), href(sitePath(target.site_id, target.environment, "updates")));
  const backup = ({ site_id, environment, backup_id: id }) =>
    id && link(`Backup ${id.slice(0, 8)} is from before`, href(sitePath(site_id, environment, "backups")));
  const note = (
    target,
  ) => [target.reason, target.database_changed && [" ", badge("Database changed", "warn"), " ", backup(target)]];
  return table([
    { label: "Site", cell: (target) => [site(target), h("div", h("small", note(target)))] },
    { label: "Wave", cell: (target) => target.wave || "–", kind: "fit" },
    { label: "Status", cell: (target) => statusBadge(target.status) },
  ], targets);
}

function controls(rollout) {
  const { status, targets } = rollout;
  const send = (action) => api.post(`/rollouts/${rollout.rollout_id}/${action}`);
  const step = (label, action, kind) => button(label, () => send(action).then(reload), { kind });
  const drastic = (label, action, intro) => {
    const title = `${label} the rollout of ${releaseName(rollout)}?`;
    return button(
      label,
      () => confirmDanger({ title, intro, submit: `${label} rollout`, onSubmit: () => send(action) }),
    );
  };
  const updated = targets.filter((target) => target.status === "updated").length;
  const isOver = ["completed", "nothing_updated", "cancelled"].includes(status);
  return [
    !isOver && drastic("Stop", "cancel", "It stops for good. Sites that were updated stay so."),
    updated > 0 && !rollout.reverting &&
    drastic(
      "Revert",
      "revert",
      `It stops for good, and the previous version is put back on ${count(updated, "site")}.`,
    ),
    status === "running" && step("Pause", "pause"),
    ["paused", "halted"].includes(status) && step("Resume", "resume", status === "paused" && "primary"),
    status === "halted" && step("Skip and go on", "skip", "primary"),
    status === "planned" && step("Start", "start", "primary"),
  ];
}

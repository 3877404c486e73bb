import { api } from "../core/api.js";
import { h } from "../core/dom.js";
import { ago, count, number } from "../core/format.js";
import { href } from "../core/router.js";
import { may } from "../core/session.js";
import { smallButton } from "../widgets/buttons.js";
import { badge, card, figures, link, notice, pageHeader, titled } from "../widgets/layout.js";
import { empty, later } from "../widgets/states.js";
import { activityTable } from "./activity.js";
import { CONCERNS, pathOf, TONES } from "./concerns.js";
import { firstSteps } from "./first_steps.js";
import { environmentLabel } from "./site/paths.js";

const SHOWN = 5;
const UNCHECKED = "There are no current advisories, so vulnerable sites may be missing here.";

export default async function overviewPage() {
  const { concerns: open, ...totals } = await api.get("/attention");
  const concerns = open.filter((each) => each.state === "raised");
  const setAside = open.length - concerns.length;

  if (may("admin") && !totals.sites && !concerns.length) return firstSteps();
  const { lacking } = may("admin") ? await api.get("/recovery") : { lacking: [] };
  const groups = [...Map.groupBy(concerns, (each) => each.kind)].map(([kind, ofKind]) => group(kind, ofKind));
  const about = concerns.length ? `${count(concerns.length, "thing needs", "things need")} you today.` : "";
  const recent = later(async () => activityTable((await api.get("/activity-logs", { per_page: 6 })).items));
  return [
    pageHeader("Overview", { about }),
    may("sites") && summary(totals, open),
    ["stale", "missing"].includes(totals.advisories) && notice("warn", UNCHECKED, link("Threats", "#/threats")),
    lacking.length > 0 && notice("warn", lacking.join(" "), link("Recovery", "#/recovery")),
    concerns.length ? h("div.concerns", groups) : !setAside && card(null, allClear(totals)),
    setAside > 0 &&
    notice(
      "warn",
      `${count(setAside, "alert is", "alerts are")} acknowledged or snoozed, and not mended.`,
      link("Alerts", "#/alerts"),
    ),
    card("Recent activity", recent, link("All activity", "#/activity")),
  ];
}

function summary(totals, concerns) {
  const share = (part, whole) => [number(part), h("span.muted", ` of ${number(whole)}`)];
  const troubled = new Set(concerns.map((each) => each.site_id).filter(Boolean));
  return figures({
    "Sites": number(totals.sites),
    "With a problem": number(troubled.size),
    "Up now": totals.monitored ? share(totals.up, totals.monitored) : h("span.muted", "Not monitored"),
    "Recently backed up": share(totals.backed_up, totals.sites),
  });
}

function allClear(totals) {
  if (!totals.sites && !may("domains")) return empty("Nothing is shared with you yet", "Ask your host for an invite.");
  if (totals.unchecked.length) {
    const which = count(totals.unchecked.length, "environment");
    return empty("No problem is known", `The uptime monitor has no current answer for ${which}.`);
  }
  return empty("Nothing needs you today", "No check has found a problem.");
}

function group(kind, concerns) {
  const { title = concerns[0].title, status } = CONCERNS[kind] ?? {};
  const tone = TONES[concerns[0].severity];
  const entry = (concern) =>
    h(
      "a.entry",
      { href: `#${pathOf(concern)}` },
      titled(environmentLabel(concern), concern.detail),
      concern.at && h("span.muted", ago(concern.at)),
    );
  const list = h("div", concerns.slice(0, SHOWN).map(entry));
  const showAll = () => list.replaceChildren(...concerns.map(entry));
  const inFleet = link("Show all", href("/sites", { status: kind, environment: "all" }));
  const rest = concerns.length > SHOWN && (status ? inFleet : smallButton("Show all", showAll));
  return card(h("span.row", title, badge(number(concerns.length), tone)), list, rest);
}

import { api } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { ago, dateAndTime, words } from "../../core/format.js";
import { go, reload } from "../../core/router.js";
import { may } from "../../core/session.js";
import { menu } from "../../widgets/buttons.js";
import { dialog } from "../../widgets/dialogs.js";
import { picker } from "../../widgets/fields.js";
import { badge, card, link, pageHeader, titled, toolbar } from "../../widgets/layout.js";
import { empty } from "../../widgets/states.js";
import { actionsColumn, table } from "../../widgets/table.js";
import { CONCERNS, pathOf, TONES } from "../concerns.js";
import { environmentLabel } from "../site/paths.js";
import { channelsCard } from "./channels.js";

const STATES = [["", "Open"], ...["raised", "acknowledged", "snoozed", "cleared"].map((each) => [each, words(each)])];
const SNOOZES = { "an hour": 1, "a day": 24, "a week": 168 };
const MOST_SHOWN = 300;

export default async function alertsPage({ query: { state, kind } }) {
  const [alerts, kinds] = await Promise.all([api.get("/alerts", { state, kind }), api.get("/alert-kinds")]);
  const options = [["", "Every kind"], ...kinds.map((each) => [each.kind, each.title])];
  const columns = [
    { label: "Severity", cell: (alert) => badge(words(alert.severity), TONES[alert.severity]), kind: "fit extra" },
    { label: "Alert", cell: (alert) => titled(heading(alert), alert.detail) },
    { label: "State", cell: stateOf, kind: "extra muted" },
    actionsColumn(actions),
  ];
  return [
    pageHeader("Alerts", { about: alerts.length > MOST_SHOWN && `The first ${MOST_SHOWN} of ${alerts.length}.` }),
    toolbar([
      picker("State", STATES, state, (state) => go("/alerts", { state, kind })),
      picker("Kind", options, kind, (kind) => go("/alerts", { state, kind })),
    ]),
    card(null, table(columns, alerts.slice(0, MOST_SHOWN), empty("No such alerts"))),
    await channelsCard(kinds),
  ];
}

function heading(alert) {
  const text = `${alert.title}: ${environmentLabel(alert)}`;
  return CONCERNS[alert.kind]?.path ? link(text, `#${pathOf(alert)}`) : text;
}

function stateOf(alert) {
  if (alert.state === "snoozed") return `Snoozed until ${dateAndTime(alert.snoozed_until)}`;
  if (alert.state === "acknowledged") return `Acknowledged by ${alert.acknowledged_by}`;
  return [words(alert.state), " ", ago(alert.cleared_at ?? alert.raised_at)];
}

function actions(alert) {
  const post = (what, body) => () => api.post(`/alerts/${alert.alert_id}/${what}`, body).then(reload);
  const isOpen = may("staff") && alert.state !== "cleared";
  const showEvidence = () => dialog(alert.title, h("p.prose", alert.evidence.join("\n")), { wide: true });
  const items = [
    alert.evidence.length > 0 && { label: "Show the evidence", action: showEvidence },
    isOpen && !alert.acknowledged_by && { label: "Acknowledge", action: post("acknowledge") },
    ...Object.entries(SNOOZES).map(([name, hours]) =>
      isOpen && { label: `Snooze for ${name}`, action: post("snooze", { hours }) }
    ),
    isOpen && alert.state === "snoozed" && { label: "End the snooze", action: post("snooze", { hours: 0 }) },
  ];
  return items.some(Boolean) && menu(`Actions for ${alert.title}: ${environmentLabel(alert)}`, items);
}

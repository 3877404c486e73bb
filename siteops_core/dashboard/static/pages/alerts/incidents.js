import { api } from "../../core/api.js";
import { ago, duration, someOf, toDate } from "../../core/format.js";
import { badge, card, link, pageHeader, titled } from "../../widgets/layout.js";
import { empty } from "../../widgets/states.js";
import { table } from "../../widgets/table.js";
import { environmentLabel } from "../site/paths.js";

export default async function incidentsPage() {
  const incidents = await api.get("/incidents");

  const columns = [
    { label: "Incident", cell: (each) => titled(link(struck(each), `#/incidents/${each.incident_id}`), causeOf(each)) },
    { label: "Began", cell: (each) => ago(each.started_at), kind: "extra muted" },
    { label: "State", cell: stateOf, kind: "fit" },
  ];
  const none = empty("No incidents", "When a monitored site goes down, SiteOps looks for the cause and shows it here.");
  return [pageHeader("Incidents"), card(null, table(columns, incidents, none))];
}

export function struck({ environments }) {
  return someOf(environments.map(environmentLabel), 2);
}

export function causeOf({ cause }) {
  if (cause.kind !== "code") return cause.message;
  return cause.slug ? `A fatal error in the ${cause.type} ${cause.slug}` : "A fatal error";
}

export function stateOf({ started_at: start, ended_at: end }) {
  return end ? badge(`Over after ${duration((toDate(end) - toDate(start)) / 1000)}`, "good") : badge("Down", "bad");
}

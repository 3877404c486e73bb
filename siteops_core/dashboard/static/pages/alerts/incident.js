import { api } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { ago, dateAndTime } from "../../core/format.js";
import { href, reloadSoon } from "../../core/router.js";
import { button } from "../../widgets/buttons.js";
import { watchJob } from "../../widgets/job_console.js";
import { card, columns, facts, link, padded, pageHeader, titled } from "../../widgets/layout.js";
import { empty } from "../../widgets/states.js";
import { table } from "../../widgets/table.js";
import { environmentLabel, sitePath } from "../site/paths.js";
import { causeOf, stateOf, struck } from "./incidents.js";

const CHANGES = { code: "Files", update: "Update", command: "Job", administrator: "Users", dns: "DNS", php: "PHP" };

export default async function incidentPage({ incidentId, signal }) {
  const path = `/incidents/${incidentId}`;
  const incident = await api.get(path);
  const { cause, remedies, ended_at: end } = incident;
  if (!end) reloadSoon(signal, incident.diagnosed_at ? 10_000 : 2000);
  const run = (title, what, body) => async () =>
    watchJob(title, struck(incident), await api.post(`${path}/${what}`, body));
  const remedy = ({ name, summary }, place) =>
    button(summary, run(summary, "mend", { remedy: name }), { kind: place ? "" : "primary" });
  const checks = Object.entries(incident.checks).map(([name, result]) => [name, result === "ok" ? "In order" : result]);
  return [
    pageHeader(struck(incident), {
      parent: ["Incidents", "#/incidents"],
      about: [stateOf(incident), ` It began on ${dateAndTime(incident.started_at)}.`],
      actions: !end && button("Look again", run("Looking for the cause", "diagnose")),
    }),
    card(
      "Cause",
      padded(
        h("p", h("strong", causeOf(incident))),
        cause.kind === "code" && [h("p.prose", cause.message), h("p.prose.muted", `${cause.file}, line ${cause.line}`)],
        !end && remedies.length > 0 && h("div.row", remedies.map(remedy)),
      ),
    ),
    card(
      "What changed before it, the likeliest first",
      table(
        [
          { label: "Change", cell: (change) => titled(CHANGES[change.kind], change.summary) },
          { label: "By", cell: (change) => change.by ?? "Not known" },
          { label: "When", cell: (change) => change.at && ago(change.at), kind: "extra muted" },
        ],
        incident.changes,
        empty("No change is known"),
      ),
    ),
    columns(
      card("What was checked", checks.length ? facts(Object.fromEntries(checks)) : empty("Nothing yet")),
      card(
        "Environments",
        table([
          {
            label: "Site",
            cell: (each) =>
              titled(
                link(environmentLabel(each), href(sitePath(each.site_id, each.environment, "uptime"))),
                each.problem,
              ),
          },
          { label: "Back", cell: (each) => ago(each.ended_at, "Not yet"), kind: "fit" },
        ], incident.environments),
      ),
    ),
  ];
}

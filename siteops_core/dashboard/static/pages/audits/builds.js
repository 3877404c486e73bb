// @ts-check
/** How much of the fleet's code has been audited, and what to audit or update next. */
/** @import * as Api from "api-types" */
import { call } from "../../core/calls.js";
import { h } from "../../core/dom.js";
import { ago, count, number } from "../../core/format.js";
import { go } from "../../core/router.js";
import { smallButton } from "../../widgets/buttons.js";
import { formDialog } from "../../widgets/dialogs.js";
import { card, copyable, figures, notice, pageHeader, statusBadge, titled } from "../../widgets/layout.js";
import { empty } from "../../widgets/states.js";
import { actionsColumn, table } from "../../widgets/table.js";

export default async function buildsPage() {
  const [coverage, flaws, unaudited, outdated] = await Promise.all([
    call("GET /security-coverage"),
    call("GET /fleet-severity-counts"),
    call("GET /component-queue"),
    call("GET /update-queue"),
  ]);
  const flawed = Object.entries(flaws.by_severity)
    .flatMap(([severity, components]) => components.map((each) => ({ ...each, severity })));
  return [
    pageHeader("Audited builds", {
      parent: ["Audits", "#/audits"],
      about: "A build is one exact set of files. These are the builds that run on Production.",
    }),
    figures({
      "Builds": number(coverage.total_unique_hashes),
      "Audited": number(coverage.audited_hashes),
      "Coverage": `${number(coverage.coverage_pct)}%`,
      "Installs with no hash": number(Object.values(coverage.without_hashes).reduce((sum, each) => sum + each, 0)),
    }),
    flawed.length > 0 && card(
      "With findings",
      table([
        { label: "Component", cell: (each) => titled(each.display_name, count(each.finding_count, "finding")) },
        { label: "Worst", cell: (each) => statusBadge(each.severity) },
        { label: "Sites", cell: (each) => number(each.fleet_sites), kind: "number" },
      ], flawed),
    ),
    card(
      "To audit next",
      table(
        [
          { label: "Build", cell: (each) => titled(`${each.title || each.slug} ${each.version}`, each.slug) },
          { label: "SHA-256", cell: (each) => copyable(each.hash), kind: "extra" },
          { label: "Sites", cell: (each) => number(each.sites), kind: "number" },
        ],
        unaudited,
        empty("No build waits for an audit"),
      ),
    ),
    outdatedCard(outdated),
  ];
}

/** @param {Api.Queue} queue */
function outdatedCard({ items, not_built: isMissing, generated_at: madeAt, directory_error: error }) {
  return card("To update", [
    error && notice("warn", `Some may be outdated unseen. ${error}`),
    table(
      [
        { label: "Component", cell: (each) => titled(each.title || each.slug, count(each.sites, "site")) },
        { label: "To version", cell: (each) => titled(each.update_to, `On ${number(each.sites_on_target)} so far`) },
        actionsColumn((each) => smallButton("Update", () => update(each), `Update ${each.slug}`)),
      ],
      items.filter((each) => each.needs_update),
      isMissing ? empty("The list has not been made yet", "A worker makes it once a day.") : empty("None is outdated"),
    ),
  ], madeAt && h("span.muted", "Listed ", ago(madeAt)));
}

/** @param {Api.UpdateQueueItem} item */
function update(item) {
  formDialog({
    title: `Update ${item.title || item.slug} wherever it is older?`,
    intro: "One site goes first. A site that breaks is put back.",
    fields: [
      { name: "target", label: "To version", value: item.update_to, required: true, half: true },
      { name: "package_url", label: "From a zip's address (optional)", type: "url", half: true },
    ],
    submit: "Update",
    onSubmit: (values) => call("POST /update-queue/run", { body: { slug: item.slug, type: item.type, ...values } }),
    after: ({ token }) => go(`/jobs/${token}`),
  });
}

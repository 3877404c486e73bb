// @ts-check
/** Runs that update WordPress itself across the fleet, and how each site fared. */
/** @import * as Api from "api-types" */
import { call } from "../../core/calls.js";
import { h } from "../../core/dom.js";
import { count, dateAndTime, number, someOf, words } from "../../core/format.js";
import { go, here, href, reloadSoon } from "../../core/router.js";
import { inPlainWords } from "../../core/wording.js";
import { addButton, smallButton } from "../../widgets/buttons.js";
import { formDialog } from "../../widgets/dialogs.js";
import { listOf } from "../../widgets/form.js";
import { badge, card, chooser, link, masterDetail, statusBadge, titled, toolbar } from "../../widgets/layout.js";
import { empty } from "../../widgets/states.js";
import { actionsColumn, table } from "../../widgets/table.js";
import { environmentLabel, sitePath } from "../site/paths.js";

const STATUSES = ["open", "triaged", "resolved", "ignored"].map((each) => [each, words(each)]);

/** @param {Api.RunRecord} run */
function nameOf({ flags, version_resolved: version }) {
  return flags.includes("probe") ? "Check only" : `WordPress ${version || "as offered"}`;
}

export async function coreRunsTab({ query, signal }) {
  const runs = await call("GET /core-update-runs", { query: { per_page: 50 } });
  const start = addButton("Start a core run", plan);
  const chosen = runs.find((run) => String(run.core_update_run_id) === query.run) ?? runs[0];
  if (!chosen) return card(null, empty("No core runs yet", "A run updates WordPress itself on many sites.", start));
  if (chosen.status === "running") reloadSoon(signal);
  const entries = runs.map((run) => ({
    content: [
      titled(nameOf(run), dateAndTime(run.created_at)),
      run.failed_count ? badge(`${number(run.failed_count)} failed`, "bad") : statusBadge(run.status),
    ],
    href: here({ run: run.core_update_run_id }),
    isCurrent: run === chosen,
  }));
  return [toolbar(null, start), masterDetail(card("Runs", chooser("Runs", entries)), await resultsCard(chosen))];
}

/** @param {Api.RunRecord} run */
async function resultsCard(run) {
  const path = { core_update_run_id: run.core_update_run_id };
  const results = await call("GET /core-update-runs/{core_update_run_id}/results", { path });
  /** @param {Api.ResultRecord} each */
  const outcome = ({ result, action, reason, notes, core_before: before, core_after: after }) => [
    h(
      "span.row",
      result === "fail"
        ? badge(action === "rolled_back" ? "Rolled back" : "Failed", "bad")
        : badge(action === "probed" ? "Fit to update" : words(action || "OK"), action === "updated" && "good"),
      after && after !== before ? `${before} → ${after}` : before,
    ),
    reason && h("p.prose", inPlainWords(reason)),
    notes && h("p.prose.muted", notes),
  ];
  return card(
    `${nameOf(run)}: ${number(results.length)} of ${count(run.total, "site")} done`,
    table(
      [
        {
          label: "Site",
          cell: (each) => each.site_id ? link(each.site, href(sitePath(each.site_id))) : each.site,
          kind: "name",
        },
        { label: "Result", cell: outcome, kind: "long" },
        actionsColumn((each) =>
          each.result === "fail" &&
          smallButton(words(each.status), () => triage(each), `${words(each.status)}: follow up ${each.site}`)
        ),
      ],
      results,
      empty("No site has finished yet"),
    ),
    statusBadge(run.status),
    run.status === "running" && link("Follow or cancel", "#/jobs"),
  );
}

/** @param {Api.ResultRecord} result */
function triage(result) {
  formDialog({
    title: `Follow up ${result.site}`,
    fields: [
      { name: "status", label: "Status", options: STATUSES, value: result.status },
      { name: "notes", label: "Notes", rows: 4, value: result.notes },
    ],
    submit: "Save",
    onSubmit: (body) => call("PUT /core-update-results/{core_update_result_id}", { path: result, body }),
  });
}

function plan() {
  formDialog({
    title: "Start a core run",
    fields: [
      { name: "version", label: "To version", hint: "Leave it empty for what each site is offered." },
      { name: "labels", label: "Only sites with these labels", hint: "With commas. Leave it empty for all sites." },
      { name: "probe", label: "Only check that each site is fit to be updated", type: "checkbox" },
    ],
    submit: "Next",
    onSubmit: async ({ labels, ...options }) => {
      const select = listOf(labels).length ? { labels: listOf(labels) } : undefined;
      const found = await call("POST /core-update-runs", { body: { ...options, select, dry_run: true } });
      if (!("targets" in found && found.targets.length)) throw new Error("No site with WordPress matches.");
      return { options, targets: found.targets };
    },
    after: confirm,
  });
}

/** @param {{ options: Api.NewRun, targets: Api.Target[] }} planned */
function confirm({ options, targets }) {
  const effect = options.probe ? "Nothing is changed." : "One site goes first. A site that breaks is put back.";
  const environments = targets.map((each) => each.environment_id);
  formDialog({
    title: `${options.probe ? "Check" : "Update"} WordPress on ${count(targets.length, "site")}?`,
    intro: `${someOf(targets.map(environmentLabel))}. ${effect}`,
    submit: "Start",
    onSubmit: () => call("POST /core-update-runs", { body: { ...options, environments } }),
    after: (run) => go("/updates/core", { run: run.core_update_run_id }),
  });
}

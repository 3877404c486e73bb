import { api } from "../core/api.js";
import { h } from "../core/dom.js";
import { ago, duration, number, someOf } from "../core/format.js";
import { here, reloadSoon } from "../core/router.js";
import { may } from "../core/session.js";
import { button, smallButton } from "../widgets/buttons.js";
import { confirmDanger, dialog } from "../widgets/dialogs.js";
import { badge, card, facts, link, meter, pageHeader, statusBadge, titled, toolbar } from "../widgets/layout.js";
import { choosePeriod } from "../widgets/periods.js";
import { empty } from "../widgets/states.js";
import { actionsColumn, table } from "../widgets/table.js";
import { jobName } from "./job_names.js";

const isRunning = (job) => job.status === "started";
const MOST_ENDED = 100;
const PERIODS = [{ key: "hour", label: "1 hour", hours: 1 }, { key: "day", label: "24 hours", hours: 24 }, {
  key: "all",
  label: "All",
  hours: 100_000,
}];

function name(job) {
  if (job.token) return link(jobName(job.command), `#/jobs/${job.token}`);
  return may("admin") ? button(jobName(job.command), () => showAnothers(job), { kind: "text" }) : jobName(job.command);
}

export default async function jobsPage({ query, signal }) {
  const [period, choices] = choosePeriod(PERIODS, query, "all");
  const [jobs, atHosts] = await Promise.all([
    api.get("/running", { hours: period.hours, before: query.before }),
    api.get("/provider-actions", { finished: 1 }),
  ]);
  const ended = jobs.filter((job) => job.completed_at);
  const older = ended.length >= MOST_ENDED &&
    h("a.button", { href: here({ ...query, before: ended.at(-1).process_id }) }, "Older");
  const columns = [
    { label: "Job", cell: (job) => titled(name(job), job.target) },
    { label: "By", cell: (job) => job.started_by || "System", kind: "extra" },
    { label: "State", cell: state },
    { label: "Started", cell: (job) => ago(job.created_at), kind: "muted" },
    {
      label: "Took",
      cell: (job) => job.completed_at && duration(job.completed_at - job.created_at),
      kind: "number extra",
    },
    actionsColumn((job) => isRunning(job) && smallButton("Cancel", () => cancel(job))),
  ];
  if (jobs.some(isRunning)) reloadSoon(signal);
  return [
    pageHeader("Jobs", { about: "Work on your sites, newest first." }),
    toolbar(choices, older),
    atHosts.length > 0 && card(
      "At hosts",
      table(
        [
          { label: "Site", cell: ({ action }) => titled(action.name, action.message) },
          { label: "State", cell: (each) => statusBadge(each.status) },
          { label: "Started", cell: (each) => ago(each.created_at), kind: "number muted" },
        ],
        atHosts,
        undefined,
        5,
      ),
    ),
    card(null, table(columns, jobs, empty("No jobs in this period"))),
  ];
}

async function showAnothers({ process_id: id, command, started_by: starter }) {
  const [run, { response, results = [] }] = await Promise.all([api.get(`/progress/${id}`), api.get(`/jobs/${id}`)]);
  dialog(jobName(command), [
    facts({
      "Started by": starter || "System",
      "Shell code": run.args !== "" && h("code", run.args),
      "Done": someOf(run.completed_sites.map((each) => each.site), 20),
      "Not done": run.pending_sites.length > 0 && someOf(run.pending_sites, 20),
      "Error": results.length === 1 && (results[0].error ?? false),
    }),
    h("pre.output", { tabIndex: 0 }, response),
  ], { wide: true });
}

function state(job) {
  const failures = job.failed > 0 && badge(`${number(job.failed)} failed`, "bad");
  if (isRunning(job)) return h("span.row", meter(job.percentage, 100, "Progress"), `${job.percentage}%`, failures);
  return job.status === "cancelled" ? badge("Cancelled", "warn") : failures || badge("Finished", "good");
}

function cancel(job) {
  confirmDanger({
    title: `Stop "${jobName(job.command)}" on ${job.target}?`,
    intro: "Its processes on the sites are ended where they stand.",
    submit: "Stop job",
    onSubmit: () => api.delete(job.token ? `/my-jobs/${job.token}` : `/progress/${job.process_id}`),
  });
}

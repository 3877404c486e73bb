import { api } from "../core/api.js";
import { h } from "../core/dom.js";
import { ago, duration, words } from "../core/format.js";
import { reloadSoon } from "../core/router.js";
import { smallButton } from "../widgets/buttons.js";
import { confirmDanger } from "../widgets/dialogs.js";
import { badge, card, link, meter, pageHeader } from "../widgets/layout.js";
import { empty } from "../widgets/states.js";
import { actionsColumn, table } from "../widgets/table.js";

export default async function jobsPage({ signal }) {
  const jobs = await api.get("/running");
  const isRunning = (job) => job.status === "started";
  // "Ended" claims no success: only the job's own page knows how each target fared.
  const state = (job) =>
    isRunning(job)
      ? h("span.row", badge("Running", "info"), meter(job.percentage, 100, "Progress"))
      : badge(job.status === "completed" ? "Ended" : "Cancelled");
  const columns = [
    { label: "Job", cell: (job) => job.token ? link(words(job.command), `#/jobs/${job.token}`) : words(job.command) },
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
    pageHeader("Jobs", { about: "Work that is running, or ended within the hour." }),
    card(null, table(columns, jobs, empty("No jobs in the last hour"))),
  ];
}

function cancel(job) {
  confirmDanger({
    title: `Stop job ${job.process_id}, ${words(job.command)}?`,
    intro: "Its processes on the sites are ended where they stand.",
    submit: "Stop job",
    onSubmit: () => api.delete(job.token ? `/my-jobs/${job.token}` : `/progress/${job.process_id}`),
  });
}

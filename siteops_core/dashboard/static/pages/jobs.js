import { api } from "../core/api.js";
import { h } from "../core/dom.js";
import { ago, duration, number, words } from "../core/format.js";
import { reloadSoon } from "../core/router.js";
import { smallButton } from "../widgets/buttons.js";
import { confirmDanger } from "../widgets/dialogs.js";
import { badge, card, link, meter, pageHeader, titled } from "../widgets/layout.js";
import { empty } from "../widgets/states.js";
import { actionsColumn, table } from "../widgets/table.js";

const isRunning = (job) => job.status === "started";
const name = (job) => job.token ? link(words(job.command), `#/jobs/${job.token}`) : words(job.command);

export default async function jobsPage({ signal }) {
  const jobs = await api.get("/running");
  const columns = [
    { label: "Job", cell: (job) => titled(name(job), job.target) },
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

function state(job) {
  const failures = job.failed > 0 && badge(`${number(job.failed)} failed`, "bad");
  if (isRunning(job)) return h("span.row", meter(job.percentage, 100, "Progress"), `${job.percentage}%`, failures);
  return job.status === "cancelled" ? badge("Cancelled", "warn") : failures || badge("Finished", "good");
}

function cancel(job) {
  confirmDanger({
    title: `Stop "${words(job.command)}" on ${job.target}?`,
    intro: "Its processes on the sites are ended where they stand.",
    submit: "Stop job",
    onSubmit: () => api.delete(job.token ? `/my-jobs/${job.token}` : `/progress/${job.process_id}`),
  });
}

import { api } from "../core/api.js";
import { h } from "../core/dom.js";
import { ago } from "../core/format.js";
import { jobConsole } from "../widgets/job_console.js";
import { card, pageHeader } from "../widgets/layout.js";
import { jobName } from "./job_names.js";
import { environmentLabel } from "./site/paths.js";

export default async function jobPage({ token, signal }) {
  const [environments, job] = await Promise.all([api.get("/environments"), api.get(`/my-jobs/${token}/summary`)]);
  const labels = new Map(environments.map((each) => [each.environment_id, environmentLabel(each)]));
  const about = [job.target && `On ${job.target}. `, `Started by ${job.started_by} `, ago(job.created_at), "."];
  return [
    pageHeader(jobName(job.command), { parent: ["Jobs", "#/jobs"], about }),
    job.code !== "" && card("Shell code", h("pre.output", { tabIndex: 0 }, job.code)),
    jobConsole(token, { labelOf: (id) => labels.get(id) ?? "Output", signal }),
  ];
}

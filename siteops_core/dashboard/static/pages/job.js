import { api } from "../core/api.js";
import { words } from "../core/format.js";
import { jobConsole } from "../widgets/job_console.js";
import { pageHeader } from "../widgets/layout.js";
import { environmentLabel } from "./site/paths.js";

export default async function jobPage({ token, signal }) {
  const [environments, recent] = await Promise.all([api.get("/environments"), api.get("/running")]);
  const labels = new Map(environments.map((each) => [each.environment_id, environmentLabel(each)]));
  const job = recent.find((each) => each.token === token);
  return [
    pageHeader(words(job?.command ?? "job"), { parent: ["Jobs", "#/jobs"], about: job?.target }),
    jobConsole(token, { labelOf: (id) => labels.get(id) ?? "Output", signal }),
  ];
}

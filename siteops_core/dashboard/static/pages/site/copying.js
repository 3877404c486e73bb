import { api } from "../../core/api.js";
import { confirmDanger, formDialog } from "../../widgets/dialogs.js";
import { watchJob } from "../../widgets/job_console.js";

const nameOf = (target) => `${target.name} (${target.environment})`;

/** Replace another environment with this one. The site's own are offered first. */
export async function copyOver(place) {
  const { environment_id: sourceId, site_id: siteId } = place.environment;
  const all = await api.get(`${place.sitePath}/environments/${sourceId}/push-targets`);
  if (!all.length) throw new Error("There is no other environment to copy it to.");
  const targets = all.toSorted((a, b) => (b.site_id === siteId) - (a.site_id === siteId));
  formDialog({
    title: `Copy ${place.label}`,
    fields: [{ name: "index", label: "Onto", options: targets.map((target, index) => [index, nameOf(target)]) }],
    submit: "Continue",
    onSubmit: ({ index }) => targets[index],
    after: (target) => confirmCopy(place, target),
  });
}

function confirmCopy(place, target) {
  const isLive = target.environment === "Production";
  const ids = { source_environment_id: place.environment.environment_id, target_environment_id: target.environment_id };
  confirmDanger({
    title: `Replace ${nameOf(target)}?`,
    intro: `Its files and database are replaced by those of ${place.label}. It is backed up first, as an undo point.`,
    fields: [isLive && { name: "force", label: "Even if it has newer posts, users or orders", type: "checkbox" }],
    typeToConfirm: isLive && target.name,
    submit: "Replace",
    onSubmit: ({ force }) => api.post("/sites/environments/push", { ...ids, force }),
    after: (job) => watchJob("Copy", nameOf(target), job),
  });
}

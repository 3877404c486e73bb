import { api } from "../../core/api.js";
import { confirmDanger, formDialog } from "../../widgets/dialogs.js";
import { listOf } from "../../widgets/form.js";
import { watchJob } from "../../widgets/job_console.js";

const PUSH = "/sites/environments/push";
const SCOPES = {
  all: "Files and database",
  code: "Code, without uploads",
  files: "All files",
  database: "The database",
};

const nameOf = (target) => `${target.name} (${target.environment})`;

/** Replace another environment with this one. The site's own are offered first. */
export async function copyOver(place) {
  const { environment_id: sourceId, site_id: siteId } = place.environment;
  const all = await api.get(`${place.sitePath}/environments/${sourceId}/push-targets`);
  if (!all.length) throw new Error("There is no other environment to copy it to.");
  const targets = all.toSorted((a, b) => (b.site_id === siteId) - (a.site_id === siteId));
  formDialog({
    title: `Copy ${place.label}`,
    fields: [
      { name: "index", label: "Onto", options: targets.map((target, index) => [index, nameOf(target)]) },
      { name: "scope", label: "What", options: Object.entries(SCOPES) },
      { name: "tables", label: "Only these tables", hint: "Such as options, posts. Leave it empty for all of them." },
      { name: "dry_run", label: "First show what would be replaced and lost", type: "checkbox" },
    ],
    submit: "Continue",
    onSubmit: async ({ index, scope, tables, dry_run: isDryRun }) => {
      const target = targets[index];
      const push = { source_environment_id: sourceId, target_environment_id: target.environment_id, scope };
      push.tables = listOf(tables);
      if (push.tables.length && ["code", "files"].includes(scope)) throw new Error("Tables need the database too.");
      return { target, push, trial: isDryRun && await api.post(PUSH, { ...push, dry_run: true }) };
    },
    after: ({ target, push, trial }) => {
      const confirm = () => confirmCopy(place, target, push);
      return trial ? watchJob("Dry run", nameOf(target), trial, confirm) : confirm();
    },
  });
}

function confirmCopy(place, target, push) {
  const isLive = target.environment === "Production";
  const tables = push.tables.length ? ` Of the tables, only ${push.tables.join(", ")}.` : "";
  confirmDanger({
    title: `Replace ${nameOf(target)}?`,
    intro: `From ${place.label}: ${
      SCOPES[push.scope].toLowerCase()
    }.${tables} It is backed up first, as an undo point.`,
    fields: [isLive && { name: "force", label: "Even if it has newer data, such as orders", type: "checkbox" }],
    typeToConfirm: isLive && target.name,
    submit: "Replace",
    onSubmit: ({ force }) => api.post(PUSH, { ...push, force }),
    after: (job) => watchJob("Copy", nameOf(target), job),
  });
}

/** A copy calls nobody who could act on it, apart from these. */
export function allowHosts(place) {
  formDialog({
    title: `Outgoing calls from ${place.label}`,
    intro: "A copy of a live site makes no call that could change something, such as a payment, except to these hosts.",
    fields: [{
      name: "hosts",
      label: "Allowed hosts",
      hint: "Such as api.sandbox.paypal.com or *.example.com, with commas between them.",
      value: (place.environment.details.allowed_hosts ?? []).join(", "),
    }],
    submit: "Save",
    onSubmit: ({ hosts }) => place.command("allow-hosts", { value: listOf(hosts) }),
    after: place.watch("Outgoing calls"),
  });
}

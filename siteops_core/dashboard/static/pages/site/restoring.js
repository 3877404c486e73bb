import { api } from "../../core/api.js";
import { dateAndTime } from "../../core/format.js";
import { confirmDanger, formDialog } from "../../widgets/dialogs.js";
import { listOf } from "../../widgets/form.js";
import { watchJob } from "../../widgets/job_console.js";

const SCOPES = [["everything", "Files and database"], ["database", "Only the database"], ["files", "Only the files"]];
const TABLES = { name: "tables", label: "Only these tables", hint: "Such as options, posts. Leave it empty for all." };
const LOGIN = { host: "Database host", name: "Database name", user: "Database user", password: "Database password" };

const send = (place, backup, choice) =>
  api.post(`${place.path}/backups/${backup.id}/restore`, { ...choice, async: true });

function chosenTables(scope, text) {
  const tables = listOf(text);
  if (tables.length && scope === "files") throw new Error("Tables need the database too.");
  return tables;
}

/** With `path`, only that file or folder is restored. */
export function restore(place, backup, path) {
  const lost = path ? `On ${place.label} it is replaced by its copy of` : "What you choose loses every change since";
  confirmDanger({
    title: `Restore ${path ?? place.label}?`,
    intro: `${lost} ${dateAndTime(backup.time)}. The present state is backed up first, as an undo point.`,
    fields: path ? [] : [
      { name: "scope", label: "What to restore", options: SCOPES },
      TABLES,
      { name: "force", label: "Even if the live database is too damaged to save", type: "checkbox" },
    ],
    typeToConfirm: !path && place.site.name,
    submit: "Restore",
    onSubmit: ({ scope, tables, force }) =>
      send(place, backup, path ? { paths: [path] } : { scope, tables: chosenTables(scope, tables), force }),
    after: place.watch("Restore"),
  });
}

/** Onto another environment, or onto this one after it has moved to an empty folder. */
export async function restoreElsewhere(place, backup) {
  const { environment_id: ownId, environment } = place.environment;
  const others = await api.get(`${place.sitePath}/environments/${ownId}/push-targets`);
  const targets = [...others, { environment_id: ownId, name: place.site.name, environment }];
  formDialog({
    title: `Restore the backup of ${dateAndTime(backup.time)} elsewhere`,
    intro: `The server of ${place.label} is not needed. To restore onto a new server, add it as a site first.`,
    fields: [
      { name: "index", label: "Onto", options: targets.map((target, index) => [index, nameOf(target)]) },
      { name: "is_empty", label: "Its folder has no WordPress yet", type: "checkbox" },
    ],
    submit: "Continue",
    onSubmit: (values) => values,
    after: ({ index, is_empty: isEmpty }) => confirmElsewhere(place, backup, targets[index], isEmpty),
  });
}

const nameOf = (target) => `${target.name} (${target.environment})`;

function confirmElsewhere(place, backup, target, isEmpty) {
  const address = target.environment_id !== place.environment.environment_id && {
    name: "home_url",
    label: "Address",
    type: "url",
    required: target.environment !== "Production",
    hint: "Such as https://example.com. Left empty, it is the one on record, or else the backup's own.",
  };
  const login = Object.entries(LOGIN).map(([name, label]) => (
    { name, label, half: true, required: name !== "password", type: name === "password" ? "password" : "text" }
  ));
  confirmDanger({
    title: `Replace ${nameOf(target)}?`,
    intro: isEmpty
      ? "Give an empty database on its server. The login goes into the restored wp-config.php."
      : "It keeps its address and its wp-config.php, and is backed up first, as an undo point.",
    fields: [
      ...isEmpty ? [...login, address] : [{ name: "scope", label: "What to restore", options: SCOPES }, TABLES],
      {
        name: "force",
        label: `Even if its database is ${isEmpty ? "not empty" : "too damaged to save, or has newer data"}`,
        type: "checkbox",
      },
    ],
    typeToConfirm: target.name,
    submit: "Restore",
    onSubmit: ({ scope, tables, home_url: url, force, ...database }) =>
      send(place, backup, {
        force,
        target_environment_id: target.environment_id,
        ...isEmpty ? { database, home_url: url || null } : { scope, tables: chosenTables(scope, tables) },
      }),
    after: (job) => watchJob("Restore", nameOf(target), job),
  });
}

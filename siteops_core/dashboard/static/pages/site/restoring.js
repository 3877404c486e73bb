import { api } from "../../core/api.js";
import { dateAndTime } from "../../core/format.js";
import { confirmDanger } from "../../widgets/dialogs.js";

const SCOPES = [["everything", "Files and database"], ["database", "Only the database"], ["files", "Only the files"]];

/** With `path`, only that file or folder is restored. */
export function restore(place, backup, path) {
  const send = (choice) => api.post(`${place.path}/backups/${backup.id}/restore`, { ...choice, async: true });
  const lost = path ? `On ${place.label} it is replaced by its copy of` : "What you choose loses every change since";
  confirmDanger({
    title: `Restore ${path ?? place.label}?`,
    intro: `${lost} ${dateAndTime(backup.time)}. The present state is backed up first, as an undo point.`,
    fields: path ? [] : [
      { name: "scope", label: "What to restore", options: SCOPES },
      { name: "force", label: "Even if the live database is too damaged to save", type: "checkbox" },
    ],
    typeToConfirm: !path && place.site.name,
    submit: "Restore",
    onSubmit: ({ scope, force }) => send(path ? { paths: [path] } : { scope, force }),
    after: place.watch("Restore"),
  });
}

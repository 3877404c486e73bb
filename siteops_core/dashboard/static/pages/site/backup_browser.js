import { api, download, pathOf } from "../../core/api.js";
import { bytes, dateAndTime } from "../../core/format.js";
import { iconButton, smallButton } from "../../widgets/buttons.js";
import { crumbs, entryName } from "../../widgets/folders.js";
import { card, link, notice, toolbar } from "../../widgets/layout.js";
import { empty } from "../../widgets/states.js";
import { actionsColumn, table } from "../../widgets/table.js";
import { restore } from "./restoring.js";

const DUMP = "/@database.sql";

/** A backup never changes, so its tree is kept while one moves between its folders. */
let kept = {};

export async function backupBrowser(place, backup, path) {
  const source = `${place.path}/backups/${backup.id}`;
  if (kept.id !== backup.id) kept = { id: backup.id, tree: await api.get(pathOf((await api.get(source)).url)) };
  const { files, omitted } = kept.tree;
  const descend = (entries, name) => entries?.find((entry) => entry.name === name)?.children;
  const entries = path.split("/").filter(Boolean).reduce(descend, files);
  const hrefOf = (folder) => place.href("backups", { backup: backup.short_id, path: folder });
  const columns = [
    { label: "Name", cell: (entry) => entryName(entry, entry.type === "dir" && hrefOf(entry.path)) },
    { label: "Size", cell: (entry) => bytes(entry.size), kind: "number muted" },
    actionsColumn((entry) => [
      entry.type === "file" &&
      iconButton(
        "download",
        `Download ${entry.name}`,
        () => download(source, entry.name, { file: base64url(entry.path) }),
      ),
      entry.path !== DUMP && smallButton("Restore", () => restore(place, backup, entry.path), `Restore ${entry.name}`),
    ]),
  ];
  return [
    toolbar(link("← All backups", place.href("backups"))),
    omitted && notice("info", "The largest folders of this backup are not listed. They can still be restored whole."),
    card(
      crumbs(dateAndTime(backup.time), path, hrefOf),
      table(columns, entries ?? [], empty("Nothing is listed here")),
    ),
  ];
}

function base64url(text) {
  return btoa(String.fromCharCode(...new TextEncoder().encode(text))).replaceAll("+", "-").replaceAll("/", "_");
}

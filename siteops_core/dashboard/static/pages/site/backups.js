import { api, basedOn } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { ago, bytes, dateAndTime, number } from "../../core/format.js";
import { button, smallButton } from "../../widgets/buttons.js";
import { formDialog } from "../../widgets/dialogs.js";
import { listOf } from "../../widgets/form.js";
import { badge, card, link, notice, statusBadge, toolbar } from "../../widgets/layout.js";
import { empty } from "../../widgets/states.js";
import { actionsColumn, table } from "../../widgets/table.js";
import { jobName } from "../job_names.js";
import { backupBrowser } from "./backup_browser.js";
import { restore, restoreElsewhere } from "./restoring.js";
import { snapshotsCard } from "./snapshots.js";

const INTERVALS = {
  "weekly": "Every week",
  "daily": "Every day",
  "12-hours": "Every 12 hours",
  "6-hours": "Every 6 hours",
  "1-hour": "Every hour",
};
const TAGS = { undo: ["Undo point"], final: ["Final"], incomplete: ["Incomplete", "warn"] };

export default async function backupsTab(place, { query }) {
  const backups = await api.get(`${place.storedPath}/backups`);
  const opened = backups.find((backup) => backup.short_id === query.backup);
  if (opened) return backupBrowser(place, opened, query.path ?? "");

  const settings = { active: true, interval: "daily", mode: "direct", ...place.site.backup_settings };
  const { backup_error: error, backup_location: location, last_drill: drill } = place.environment;
  const proof = drill &&
    [
      h("span.muted", drill.is_sample ? "Drill of a sample " : "Restore drill ", ago(drill.created_at)),
      statusBadge(drill.status),
    ];
  const runDrill = () => api.post(`${place.path}/restore-drill`, { async: true }).then(place.watch("Restore drill"));
  return [
    error && notice("bad", `The last backup failed: ${error}`),
    drill?.status === "failed" && notice("bad", `The last restore drill failed: ${drill.detail}`),
    toolbar([settings.active ? badge(INTERVALS[settings.interval], "good") : badge("Backups are off", "warn"), proof], [
      !place.site.is_guest && button("Schedule", () => editSchedule(place, settings)),
      !place.site.is_guest && button("Exclusions", () => editExclusions(place)),
      backups.length > 0 && button("Run a drill", runDrill),
      button("Back up now", () => place.command("backup").then(place.watch("Backup")), { kind: "primary" }),
    ]),
    card(null, backupsTable(place, backups)),
    location && h(
      "p.muted",
      `The latest backup lies in ${location}.`,
      backups[0]?.left_out.length > 0 && ` It leaves out ${backups[0].left_out.join(", ")}.`,
    ),
    await snapshotsCard(place),
  ];
}

function backupsTable(place, backups) {
  const taken = (backup) =>
    h(
      "span.row",
      link(dateAndTime(backup.time), place.href("backups", { backup: backup.short_id })),
      backup.tags.map((tag) => TAGS[tag] && badge(...TAGS[tag])),
      backup.made_by && h("small", `Before: ${jobName(backup.made_by)}`),
    );
  const columns = [
    { label: "Taken", cell: taken },
    { label: "Id", cell: (backup) => h("code.muted", backup.short_id), kind: "extra" },
    { label: "Files", cell: ({ summary }) => number(summary.total_files_processed), kind: "number extra" },
    { label: "Database", cell: ({ summary }) => bytes(summary.database_bytes), kind: "number extra" },
    { label: "Size", cell: ({ summary }) => bytes(summary.total_bytes_processed), kind: "number" },
    actionsColumn((backup) => [
      smallButton("Restore", () => restore(place, backup), `Restore ${backup.short_id}`),
      smallButton("Elsewhere", () => restoreElsewhere(place, backup), `Put ${backup.short_id} elsewhere`),
    ]),
  ];
  return table(columns, backups, empty("No backups yet", "A backup holds all files and the database."), 15);
}

async function editExclusions(place) {
  const route = `${place.sitePath}/backup-exclusions`;
  const { paths, skips_known_folders: checked, known_folders: known } = await api.get(route);
  formDialog({
    title: `What backups of ${place.site.name} leave out`,
    intro: "This holds for all of the site's environments. What is left out cannot be restored.",
    fields: [
      {
        name: "paths",
        label: "Files and folders",
        hint: "One on each line, such as wp-content/uploads/videos.",
        rows: 5,
        value: paths.join("\n"),
      },
      {
        name: "skips_known_folders",
        label: "Leave out caches and the archives of backup plugins",
        hint: `In wp-content: ${known.join(", ")}.`,
        type: "checkbox",
        checked,
      },
    ],
    submit: "Save exclusions",
    done: "The next backup leaves these out.",
    onSubmit: (values) => api.post(route, { ...values, paths: listOf(values.paths, "\n") }),
  });
}

function editSchedule(place, settings) {
  formDialog({
    title: `Backups of ${place.site.name}`,
    intro: "This holds for all of the site's environments.",
    fields: [
      { name: "active", label: "Back up automatically", type: "checkbox", checked: settings.active },
      { name: "interval", label: "How often", options: Object.entries(INTERVALS), value: settings.interval },
    ],
    submit: "Save schedule",
    onSubmit: (values) => basedOn(place.site).post(`${place.sitePath}/backup`, { settings: values }),
  });
}

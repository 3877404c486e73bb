import { api } from "../core/api.js";
import { h } from "../core/dom.js";
import { ago, count, dateAndTime, number } from "../core/format.js";
import { go, reload } from "../core/router.js";
import { button, copyButton, smallButton } from "../widgets/buttons.js";
import { confirmDanger, dialog } from "../widgets/dialogs.js";
import { watchJob } from "../widgets/job_console.js";
import { card, notice, pageHeader, titled } from "../widgets/layout.js";
import { empty } from "../widgets/states.js";
import { actionsColumn, table } from "../widgets/table.js";

export default async function recoveryPage() {
  const [state, remains] = await Promise.all([api.get("/recovery"), api.get("/erased-environments")]);
  const step = (isDone, title, about, action) =>
    h("li", { className: isDone && "done" }, titled(title, about), action || null);
  const backUp = async () =>
    watchJob("Backup", "SiteOps's database", await api.post("/recovery/backup", { async: true }));
  const older = state.repositories_without_key;
  const steps = [
    step(
      state.location,
      "Keep backups off this machine",
      state.location ? `They go to ${state.location}.` : "Set SITEOPS_BACKUP_LOCATION, such as s3:host/bucket.",
    ),
    step(
      state.key_exported_at,
      "Keep the recovery key somewhere else",
      state.key_exported_at
        ? ["It was exported ", ago(state.key_exported_at), ". It never changes."]
        : "It opens every backup, also of sites that you add later.",
      button("Export the key", exportKey, { kind: state.key_exported_at ? undefined : "primary" }),
    ),
    step(
      state.backed_up_at && !state.error,
      "Back up SiteOps's own database",
      state.backed_up_at
        ? ["It was backed up ", ago(state.backed_up_at), "."]
        : "That happens daily, once there is a location.",
      state.location && button("Back up now", backUp),
    ),
    step(
      state.file_store,
      "Keep quicksaves and stored files there too",
      state.file_store ? `They lie in ${state.file_store}.` : "This is optional. Set SITEOPS_FILE_STORE to a bucket.",
    ),
  ];
  return [
    pageHeader("Recovery", {
      about: "With the location and the key, siteops recover rebuilds this installation.",
      actions: button("Archive", () => go("/archive")),
    }),
    state.error && notice("bad", `The last backup of SiteOps's database failed: ${state.error}`),
    older > 0 &&
    notice("warn", `${count(older, "older repository has", "older repositories have")} yet to get the key.`),
    card(null, h("ol.steps", steps)),
    card("Left by erased sites", remainsTable(remains)),
  ];
}

async function exportKey() {
  const { key } = await api.post("/recovery/key");
  const advice = "Put it into a password manager, with the backup location and that storage's own login.";
  dialog("The recovery key", [h("p", advice), h("div.secret", h("pre", key), copyButton(key))])
    .addEventListener("close", reload);
}

function remainsTable(remains) {
  const columns = [
    { label: "Site", cell: (each) => each.label },
    { label: "Backups", cell: (each) => number(each.backups), kind: "number" },
    { label: "Erased", cell: (each) => ago(each.erased_at), kind: "muted extra" },
    actionsColumn((each) =>
      each.is_purgeable
        ? smallButton("Purge", () => purge(each), `Purge ${each.label}`)
        : h("span.muted", `Kept until ${dateAndTime(each.purgeable_at)}`)
    ),
  ];
  return table(columns, remains, empty("Nothing is left", "An erased site's backups stay until you purge them."));
}

function purge({ environment_id: id, label }) {
  confirmDanger({
    title: `Purge ${label}?`,
    intro: "Its backups, quicksaves and snapshots are deleted for good. They may be the site's last copy.",
    typeToConfirm: "purge",
    submit: "Purge",
    onSubmit: () => api.post("/erased-environments/purge", { environment_ids: [id], async: true }),
    after: (job) => watchJob("Purge", label, job),
  });
}

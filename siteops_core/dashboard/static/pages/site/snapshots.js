import { api } from "../../core/api.js";
import { bytes, dateAndTime } from "../../core/format.js";
import { iconButton, smallButton } from "../../widgets/buttons.js";
import { formDialog } from "../../widgets/dialogs.js";
import { card, titled } from "../../widgets/layout.js";
import { empty } from "../../widgets/states.js";
import { actionsColumn, table } from "../../widgets/table.js";

export async function snapshotsCard(place) {
  const all = Object.values(await api.get(`/site/${place.site.site_id}/snapshots`)).flat();
  const fetchZip = async ({ snapshot_id: id }) =>
    location.assign((await api.get(`${place.sitePath}/snapshot-link/${id}`)).link);
  const columns = [
    { label: "Made", cell: (each) => titled(dateAndTime(each.created_at), each.notes) },
    { label: "Size", cell: (each) => bytes(each.storage), kind: "number" },
    actionsColumn((each) => iconButton("download", `Download ${each.snapshot_name}`, () => fetchZip(each))),
  ];
  const own = all.filter((each) => each.environment_id === place.environment.environment_id);
  const none = empty("No snapshots", "A snapshot is a zip of the whole site, to download or hand over.");
  return card("Snapshots", table(columns, own, none), smallButton("New snapshot", () => make(place)));
}

function make(place) {
  formDialog({
    title: `Snapshot of ${place.label}`,
    intro: "You are also mailed a link to it, which works for 24 hours.",
    fields: [{ name: "notes", label: "Note (optional)" }],
    submit: "Make snapshot",
    onSubmit: (values) => place.command("snapshot", values),
    after: place.watch("Snapshot"),
  });
}

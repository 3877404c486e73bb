import { api } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { ago, bytes } from "../../core/format.js";
import { iconButton } from "../../widgets/buttons.js";
import { confirmDanger } from "../../widgets/dialogs.js";
import { crumbs, entryName } from "../../widgets/folders.js";
import { card, notice, padded } from "../../widgets/layout.js";
import { empty } from "../../widgets/states.js";
import { actionsColumn, table } from "../../widgets/table.js";

export default async function filesTab(place, { query: { path = "", file } }) {
  const source = `/environment/${place.environment.environment_id}/files`;
  const heading = crumbs("Home", file ?? path, (folder) => place.href("files", { path: folder }));
  if (file) return fileView(heading, await api.get(source, { path: file, action: "view" }));

  const { entries, truncated } = await api.get(source, { path });
  const inside = (entry) => path ? `${path}/${entry.name}` : entry.name;
  const hrefOf = (entry) =>
    place.href("files", entry.type === "dir" ? { path: inside(entry) } : { file: inside(entry) });
  const remove = (entry) =>
    confirmDanger({
      title: `Delete ${inside(entry)}?`,
      intro: `It is deleted from the server of ${place.label}. Only a backup can bring it back.`,
      submit: "Delete file",
      onSubmit: () => api.delete(source, { path: inside(entry) }),
    });
  const columns = [
    { label: "Name", cell: (entry) => entryName(entry, hrefOf(entry)) },
    { label: "Size", cell: (entry) => entry.type === "file" && bytes(entry.size), kind: "number muted" },
    { label: "Changed", cell: (entry) => ago(entry.mtime), kind: "number muted extra" },
    actionsColumn((entry) =>
      entry.type === "file" && !entry.link && iconButton("trash", `Delete ${entry.name}`, () => remove(entry))
    ),
  ];
  return [
    truncated && notice("info", "This folder holds more entries than are listed."),
    card(heading, table(columns, entries, empty("This folder is empty"))),
  ];
}

function fileView(heading, file) {
  return [
    file.truncated && notice("info", "Only the first 512 KB are shown."),
    card(heading, content(file), h("span.muted", bytes(file.size))),
  ];
}

function content({ content_b64: encoded, image, binary, path, size }) {
  if (image) return padded(h("img.picture", { src: `data:${image};base64,${encoded}`, alt: path }));
  if (binary || !size) return empty(binary ? "This file is not text" : "This file is empty");
  const data = Uint8Array.from(atob(encoded), (character) => character.charCodeAt(0));
  return h("pre.source", { tabIndex: 0 }, new TextDecoder().decode(data));
}

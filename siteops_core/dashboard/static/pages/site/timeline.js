import { api } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { ago, dateAndTime } from "../../core/format.js";
import { may, session } from "../../core/session.js";
import { addButton, iconButton } from "../../widgets/buttons.js";
import { confirmDanger, formDialog } from "../../widgets/dialogs.js";
import { badge } from "../../widgets/layout.js";
import { richText } from "../../widgets/rich_text.js";
import { empty } from "../../widgets/states.js";
import { actionsColumn, searchableTable } from "../../widgets/table.js";

export default async function timelineTab(place) {
  const isMine = (entry) => may("admin") || entry.user_id === session.me.user_id;
  const file = (each) => h("div", h("code.muted", `${each.file_path} +${each.lines_added} −${each.lines_removed}`));
  const text = (entry) => [
    entry.name && h("strong", entry.name),
    richText(entry.description, entry.description_raw),
    !entry.public && badge("Private"),
    entry.files.map(file),
  ];
  return searchableTable({
    noun: "note",
    rows: await api.get(`${place.sitePath}/timeline`),
    textOf: (entry) => `${entry.name} ${entry.description_raw} ${entry.author}`,
    whenEmpty: empty(
      "The timeline is empty",
      "Note what was done to the site, for your team and for the customer's report.",
    ),
    actions: addButton("Add note", () => add(place)),
    columns: [
      { label: "What was done", cell: text },
      { label: "Who", cell: (entry) => entry.author, kind: "extra fit" },
      { label: "When", cell: (entry) => ago(entry.created_at), kind: "number muted" },
      actionsColumn((entry) =>
        isMine(entry) &&
        [
          iconButton("pencil", "Edit note", () => edit(entry)),
          iconButton("trash", "Delete note", () => remove(entry)),
        ]
      ),
    ],
  });
}

function add({ site }) {
  formDialog({
    title: `Add to the timeline of ${site.name}`,
    fields: [{ name: "description", label: "What was done", rows: 5, required: true, hint: "Markdown." }],
    submit: "Save note",
    onSubmit: (values) => api.post("/process-logs", { ...values, site_ids: [site.site_id] }),
  });
}

function edit({ process_log_id: id, description_raw: value, public: isPublic, websites }) {
  formDialog({
    title: "Edit the note",
    fields: [{ name: "description_raw", label: "What was done", rows: 5, value, required: true }, {
      name: "public",
      label: "Show it in reports",
      type: "checkbox",
      checked: Boolean(isPublic),
    }],
    submit: "Save note",
    onSubmit: (values) =>
      api.post(`/process-logs/${id}`, { ...values, websites: websites.map((each) => each.site_id) }),
  });
}

function remove(entry) {
  confirmDanger({
    title: `Delete the note of ${dateAndTime(entry.created_at)}?`,
    intro: `It leaves the timeline of ${entry.websites.map((each) => each.name).join(", ")}.`,
    submit: "Delete note",
    onSubmit: () => api.delete(`/process-logs/${entry.process_log_id}`),
  });
}

// @ts-check
/** @import * as Api from "api-types" */
import { call } from "../core/calls.js";
import { addButton, button, iconButton } from "../widgets/buttons.js";
import { dialog, formDialog } from "../widgets/dialogs.js";
import { card, pageHeader } from "../widgets/layout.js";
import { empty } from "../widgets/states.js";
import { actionsColumn, table } from "../widgets/table.js";
import { richText } from "../widgets/rich_text.js";

const REPEATS = [["as-needed", "As needed"], ["1-daily", "Daily"], ["2-weekly", "Weekly"], ["3-monthly", "Monthly"], [
  "4-yearly",
  "Yearly",
]];

export default async function handbookPage() {
  const add = () => edit({}, (body) => call("POST /processes", { body }));
  const change = async (path) =>
    edit(
      await call("GET /processes/{process_id}/raw", { path }),
      (body) => call("PUT /processes/{process_id}", { path, body }),
    );
  const read = async (path) => {
    const [{ name, description }, typed] = await Promise.all([
      call("GET /processes/{process_id}", { path }),
      call("GET /processes/{process_id}/raw", { path }),
    ]);
    dialog(name, richText(description, typed.description), { wide: true });
  };
  return [
    pageHeader("Handbook", {
      about: "How your team does the things that it does again and again.",
      actions: addButton("Add process", add),
    }),
    card(
      null,
      table(
        [
          { label: "Process", cell: (each) => button(each.name, () => read(each), { kind: "text" }) },
          { label: "How often", cell: (each) => each.repeat_interval },
          { label: "Who", cell: (each) => each.roles, kind: "extra" },
          actionsColumn((each) => iconButton("pencil", `Edit ${each.name}`, () => change(each))),
        ],
        await call("GET /processes"),
        empty("No processes yet"),
      ),
    ),
  ];
}

/** @param {Partial<Api.ProcessRow>} stored */
function edit(stored, onSubmit) {
  formDialog({
    title: stored.name ?? "Add a process",
    wide: true,
    fields: [
      { name: "name", label: "Name", value: stored.name, required: true },
      { name: "repeat_interval", label: "How often", options: REPEATS, value: stored.repeat_interval, half: true },
      { name: "roles", label: "Who", value: stored.roles, half: true },
      { name: "description", label: "Steps", rows: 10, value: stored.description, hint: "Markdown." },
    ],
    submit: "Save process",
    onSubmit,
  });
}

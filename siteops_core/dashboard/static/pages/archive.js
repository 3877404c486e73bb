// @ts-check
import { call } from "../core/calls.js";
import { bytes, dateAndTime } from "../core/format.js";
import { addButton, smallButton } from "../widgets/buttons.js";
import { formDialog, showSecret } from "../widgets/dialogs.js";
import { watchJob } from "../widgets/job_console.js";
import { card, pageHeader, titled } from "../widgets/layout.js";
import { empty } from "../widgets/states.js";
import { actionsColumn, table } from "../widgets/table.js";

export default async function archivePage() {
  const share = async (file) => {
    const shared = await call("POST /archive/share", { body: { file: file.Path } });
    showSecret(file.Name, "Anyone with this link can download it for seven days.", shared.link);
  };
  return [
    pageHeader("Archive", {
      parent: ["Recovery", "#/recovery"],
      about: "Zips that you keep for good.",
      actions: addButton("Store a zip", store),
    }),
    card(
      null,
      table(
        [
          { label: "Zip", cell: (file) => titled(file.Name, dateAndTime(file.ModTime)) },
          { label: "Size", cell: (file) => bytes(file.Size), kind: "number" },
          actionsColumn((file) => smallButton("Share", () => share(file), `Share ${file.Name}`)),
        ],
        await call("GET /archive"),
        empty("The archive is empty"),
      ),
    ),
  ];
}

function store() {
  formDialog({
    title: "Store a zip",
    fields: [{ name: "url", label: "The zip's address", type: "url", required: true }],
    submit: "Store",
    onSubmit: (body) => call("POST /archive/store", { body }),
    after: (job) => watchJob("Storing the zip", "Archive", job),
  });
}

import { api } from "../../core/api.js";
import { ago } from "../../core/format.js";
import { reload } from "../../core/router.js";
import { iconButton, smallButton } from "../../widgets/buttons.js";
import { confirmDanger, formDialog, showSecret } from "../../widgets/dialogs.js";
import { currentPasswordField } from "../../widgets/fields.js";
import { card } from "../../widgets/layout.js";
import { empty } from "../../widgets/states.js";
import { actionsColumn, table } from "../../widgets/table.js";

const PATH = "/me/application-passwords";

export async function applicationPasswordsCard() {
  const columns = [
    { label: "Name", cell: (each) => each.name },
    { label: "Last used", cell: (each) => ago(each.last_used), kind: "muted" },
    actionsColumn((each) => iconButton("trash", `Revoke ${each.name}`, () => revoke(each))),
  ];
  const none = empty("None yet", "Scripts use one, with your username, to call the API.");
  return card("Application passwords", table(columns, await api.get(PATH), none), smallButton("New password", issue));
}

function issue() {
  formDialog({
    title: "New application password",
    fields: [{ name: "name", label: "What it is for", required: true }, currentPasswordField()],
    submit: "Create",
    onSubmit: (values) => api.post(PATH, values),
    after: async ({ name, password }) => {
      await reload();
      showSecret(name, "Copy it now. It is not shown again.", password);
    },
  });
}

function revoke({ name, uuid }) {
  confirmDanger({
    title: `Revoke ${name}?`,
    intro: "Whatever uses it loses access at once.",
    submit: "Revoke",
    onSubmit: () => api.delete(`${PATH}/${uuid}`),
  });
}

import { api, basedOn } from "../core/api.js";
import { ago, number } from "../core/format.js";
import { addButton, iconButton } from "../widgets/buttons.js";
import { formDialog } from "../widgets/dialogs.js";
import { currentPasswordField } from "../widgets/fields.js";
import { badge, pageHeader, titled } from "../widgets/layout.js";
import { actionsColumn, searchableTable } from "../widgets/table.js";

export default async function usersPage() {
  const access = (user) => user.roles.includes("administrator") ? badge("Administrator", "info") : badge("Customer");
  return [
    pageHeader("Users", { actions: addButton("Add user", addUser) }),
    searchableTable({
      noun: "user",
      rows: await api.get("/users"),
      textOf: (user) => `${user.name} ${user.username} ${user.email}`,
      columns: [
        { label: "Name", cell: (user) => titled(user.name, user.email) },
        { label: "Role", cell: access },
        { label: "Accounts", cell: (user) => number(user.account_ids.length), kind: "number extra" },
        { label: "Added", cell: (user) => ago(user.created_at), kind: "number extra muted" },
        actionsColumn((user) =>
          iconButton("pencil", `Edit ${user.name}`, () => api.get(`/users/${user.user_id}`).then(editUser))
        ),
      ],
    }),
  ];
}

function personFields(user = {}) {
  return [
    { name: "email", label: "Email", type: "email", value: user.email, required: true },
    { name: "first_name", label: "First name", value: user.first_name, half: true },
    { name: "last_name", label: "Last name", value: user.last_name, half: true },
  ];
}

function addUser() {
  formDialog({
    title: "Add a user",
    intro: "They are mailed a link to choose a password. To give them access, invite them from an account.",
    fields: [{ name: "login", label: "Username", required: true }, ...personFields()],
    submit: "Create user",
    onSubmit: (values) => api.post("/users", values),
  });
}

function editUser(user) {
  formDialog({
    title: `Edit ${user.name}`,
    fields: [
      { name: "name", label: "Display name", value: user.name, required: true },
      ...personFields(user),
      currentPasswordField({ hint: "Needed to change the email." }),
    ],
    submit: "Save",
    onSubmit: (values) => basedOn(user).put(`/users/${user.user_id}`, values),
  });
}

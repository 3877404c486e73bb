import { api, basedOn } from "../core/api.js";
import { ago, number } from "../core/format.js";
import { session } from "../core/session.js";
import { addButton, iconButton } from "../widgets/buttons.js";
import { confirmDanger, formDialog } from "../widgets/dialogs.js";
import { currentPasswordField, field } from "../widgets/fields.js";
import { badge, pageHeader, titled } from "../widgets/layout.js";
import { describeSites, someSites, someSitesFields } from "../widgets/some_sites.js";
import { actionsColumn, searchableTable } from "../widgets/table.js";

const ROLES = { customer: "Customer", staff: "Staff", administrator: "Administrator" };

export default async function usersPage() {
  return [
    pageHeader("Users", { actions: addButton("Add user", addUser) }),
    searchableTable({
      noun: "user",
      rows: await api.get("/users"),
      textOf: (user) => `${user.name} ${user.username} ${user.email}`,
      columns: [
        { label: "Name", cell: (user) => titled(user.name, user.email) },
        { label: "Role", cell: (user) => badge(ROLES[user.role], user.role === "customer" ? undefined : "info") },
        { label: "Works on", cell: worksOn, kind: "extra muted" },
        { label: "Accounts", cell: (user) => number(user.account_ids.length), kind: "number extra" },
        { label: "Added", cell: (user) => ago(user.created_at), kind: "number extra muted" },
        actionsColumn((user) => [
          iconButton("pencil", `Edit ${user.name}`, () => api.get(`/users/${user.user_id}`).then(editUser)),
          user.user_id !== session.me.user_id && iconButton("trash", `Delete ${user.name}`, () => deleteUser(user)),
        ]),
      ],
    }),
  ];
}

function worksOn(user) {
  return user.role === "customer" ? "their accounts" : describeSites(user.sites) || "all sites";
}

function personFields(user = {}) {
  return [
    { name: "email", label: "Email", type: "email", value: user.email, required: true },
    { name: "first_name", label: "First name", value: user.first_name, half: true },
    { name: "last_name", label: "Last name", value: user.last_name, half: true },
  ];
}

function roleFields(sites, user = { role: "customer" }) {
  const forStaff = someSitesFields(sites, user.sites).map(field);
  const show = (role) => forStaff.forEach((each) => each.hidden = role !== "staff");
  show(user.role);
  const hint = "Staff work on sites. They do not see billing, users, keys or providers' secrets.";
  const onchange = (event) => show(event.target.value);
  return [
    { name: "role", label: "Role", options: Object.entries(ROLES), value: user.role, hint, onchange },
    ...forStaff,
  ];
}

function withSites(sites, { only_sites, only_labels, ...values }) {
  return { ...values, sites: values.role === "staff" ? someSites(sites, { only_sites, only_labels }) : null };
}

async function addUser() {
  const sites = await api.get("/sites");
  formDialog({
    title: "Add a user",
    intro: "They are mailed a link to choose a password. To give a customer access, invite them from an account.",
    fields: [
      { name: "login", label: "Username", required: true },
      ...personFields(),
      ...roleFields(sites),
      currentPasswordField({ hint: "Needed to add staff or an administrator." }),
    ],
    submit: "Create user",
    onSubmit: (values) => api.post("/users", withSites(sites, values)),
  });
}

async function editUser(user) {
  const sites = await api.get("/sites");
  formDialog({
    title: `Edit ${user.name}`,
    fields: [
      { name: "name", label: "Display name", value: user.name, required: true },
      ...personFields(user),
      ...roleFields(sites, user),
      currentPasswordField({ hint: "Needed to change the email, or to make them staff or an administrator." }),
    ],
    submit: "Save",
    onSubmit: (values) => basedOn(user).put(`/users/${user.user_id}`, withSites(sites, values)),
  });
}

function deleteUser(user) {
  confirmDanger({
    title: `Delete ${user.name}?`,
    intro: "They lose all access at once. Their passwords, webhooks and scheduled scripts are deleted too.",
    submit: "Delete user",
    onSubmit: () => api.delete(`/users/${user.user_id}`),
  });
}

import { formDialog } from "../../widgets/dialogs.js";
import { showJob, startJob, whereTo } from "./acting.js";

const role = {
  name: "role",
  label: "Role",
  value: "editor",
  required: true,
  hint: "Such as administrator, editor or shop_manager.",
};
const password = [
  {
    name: "password",
    label: "Password",
    type: "password",
    autocomplete: "new-password",
    minLength: 12,
    hint: "Leave it empty for a random one that nobody is told.",
  },
  { name: "send_email", label: "Have each site mail them a link to choose a password", type: "checkbox" },
];

export const USER_CHANGES = {
  add: {
    title: "Add a WordPress user",
    submit: "Add user",
    user: { label: "Email address", type: "email" },
    fields: [
      { name: "login", label: "Login", placeholder: "From the address", half: true },
      { name: "name", label: "Name", half: true },
      role,
      ...password,
    ],
  },
  lookup: { title: "Ask the sites for a user", submit: "Look up", about: "This also finds subscribers and customers." },
  "set-role": { title: "Change a user's role", submit: "Change role", fields: [role] },
  "reset-password": {
    title: "Reset a user's password",
    submit: "Reset password",
    about: "They are signed out.",
    fields: password,
  },
  "end-sessions": { title: "Sign a user out", submit: "Sign out" },
  remove: {
    title: "Remove a WordPress user",
    submit: "Remove user",
    about: "Each site is backed up first. Their posts are kept, and a site's last administrator is never removed.",
    danger: true,
    fields: [{ name: "reassign_to", label: "Give their content to", placeholder: "The oldest other administrator" }],
  },
};

export function changeUser(deed, targets, user = "") {
  const { about = "", fields = [], user: asked, ...options } = USER_CHANGES[deed];
  formDialog({
    ...options,
    intro: `${whereTo(targets)} ${about}`,
    fields: [{ name: "user", label: "Login or email address", value: user, required: true, ...asked }, ...fields],
    onSubmit: (values) => startJob(`/wordpress-users/${deed}`, targets, values),
    after: showJob,
  });
}

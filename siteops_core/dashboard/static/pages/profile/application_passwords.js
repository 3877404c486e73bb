import { api } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { ago, day } from "../../core/format.js";
import { reload } from "../../core/router.js";
import { iconButton, smallButton } from "../../widgets/buttons.js";
import { confirmDanger, formDialog, showSecret } from "../../widgets/dialogs.js";
import { currentPasswordField, field } from "../../widgets/fields.js";
import { card, titled } from "../../widgets/layout.js";
import { describeSites, someSites, someSitesFields } from "../../widgets/some_sites.js";
import { empty } from "../../widgets/states.js";
import { actionsColumn, table } from "../../widgets/table.js";

const PATH = "/me/application-passwords";
const SCOPES = {
  sites: "Sites and their logins",
  jobs: "Running code",
  wordpress: "Inventory, logs and files",
  fleet: "Plugins, labels and WordPress users",
  backups: "Backups",
  updates: "Updates",
  hosting: "Hosting and staging",
  monitoring: "Monitoring",
  incidents: "Alerts and incidents",
  security: "Security",
  domains: "Domains",
  billing: "Billing and reports",
  organization: "Accounts and settings",
  providers: "Providers",
  plugins: "Routes of SiteOps plugins",
};

export async function applicationPasswordsCard() {
  const columns = [
    { label: "Name", cell: (each) => titled(each.name, limitsOf(each)) },
    { label: "Last used", cell: (each) => ago(each.last_used), kind: "muted" },
    actionsColumn((each) => iconButton("trash", `Revoke ${each.name}`, () => revoke(each))),
  ];
  const none = empty("None yet", "Scripts use one, with your username, to call the API.");
  return card("Application passwords", table(columns, await api.get(PATH), none), smallButton("New password", issue));
}

function limitsOf(password) {
  const limits = [
    password.read_only && "read-only",
    password.scopes?.join(", "),
    describeSites(password),
    password.expires_at && `until ${day(password.expires_at)}`,
  ];
  return limits.filter(Boolean).join(" · ") || "all your rights";
}

async function issue() {
  const sites = await api.get("/sites");
  const scopes = Object.entries(SCOPES).map(([name, label]) => field({ name, label, type: "checkbox", half: true }));
  formDialog({
    title: "New application password",
    fields: [
      { name: "name", label: "What it is for", required: true },
      { name: "read_only", label: "Read-only", type: "checkbox", hint: "It changes nothing and sees no secret." },
      { name: "last_day", label: "Works until", type: "date", hint: "Leave it empty for no end." },
      ...someSitesFields(sites),
      h("details", h("summary", "Only some parts of the API"), h("div.fields", scopes)),
      currentPasswordField(),
    ],
    submit: "Create",
    onSubmit: (values) => {
      const { name, read_only, last_day, current_password } = values;
      const ticked = Object.keys(SCOPES).filter((scope) => values[scope]);
      const expires_at = last_day ? new Date(`${last_day}T23:59:59`).toISOString() : null;
      const limits = { read_only, expires_at, scopes: ticked.length ? ticked : null, ...someSites(sites, values) };
      return api.post(PATH, { name, current_password, ...limits });
    },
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

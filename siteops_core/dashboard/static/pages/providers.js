import { api } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { ago, words } from "../core/format.js";
import { may } from "../core/session.js";
import { addButton, menu, smallButton } from "../widgets/buttons.js";
import { confirmDanger, formDialog } from "../widgets/dialogs.js";
import { field } from "../widgets/fields.js";
import { badge, card, pageHeader, titled } from "../widgets/layout.js";
import { empty } from "../widgets/states.js";
import { actionsColumn, table } from "../widgets/table.js";
import { toast } from "../widgets/toasts.js";
import { importSites } from "./provider_import.js";

// Keeps a driver's field names apart from the form's own.
const PREFIX = "credential:";
// A connection of any other kind serves the whole installation, which uses only shared rows.
const PERSONAL_KINDS = ["hosting", "registrar", "marketplace"];

export default async function providersPage() {
  const [providers, types] = await Promise.all([api.get("/providers"), api.get("/provider-types")]);
  const typeOf = (provider) => types.find((type) => type.slug === provider.provider);
  const columns = [
    {
      label: "Name",
      cell: (each) => titled(each.name, typeOf(each) ? vendorName(typeOf(each)) : "Its driver is not installed."),
    },
    { label: "Kind", cell: (each) => h("span.row", typeOf(each)?.kinds.map((kind) => badge(kind))), kind: "extra" },
    { label: "Changed", cell: (each) => ago(each.updated_at), kind: "extra muted" },
    actionsColumn((each) => actions(each, typeOf(each))),
  ];
  const none = empty("No providers yet", "Connect a host, a registrar, a DNS service or another vendor.");
  const add = addButton("Add provider", () => addProvider(types));
  return [
    pageHeader("Providers", { about: "Your connections to vendors.", actions: add }),
    card(null, table(columns, providers, none)),
  ];
}

/** A driver's description begins with whom it speaks to. */
function vendorName({ description, slug }) {
  return description.split(/[.,:](\s|$)/)[0] || slug;
}

function actions(provider, type) {
  const path = `/providers/${provider.provider_id}`;
  const verify = () => api.get(`${path}/verify`).then(() => toast(`${provider.name} accepts the credentials.`));
  const edit = () =>
    formDialog({
      title: `Edit ${provider.name}`,
      fields: [
        { name: "name", label: "Name", value: provider.name, required: true },
        ...credentialFields(type, provider),
      ],
      submit: "Save",
      onSubmit: (values) => api.put(path, { provider: { name: values.name, credentials: credentialsOf(values) } }),
    });
  const remove = () =>
    confirmDanger({
      title: `Delete the provider ${provider.name}?`,
      intro: "Its stored credentials are erased. Nothing changes at the vendor.",
      submit: "Delete provider",
      onSubmit: () => api.delete(path).catch(askAboutDomains),
    });
  const askAboutDomains = (error) => {
    if (error.code !== "domains_attached") throw error;
    confirmDanger({
      title: `Detach the domains of ${provider.name}?`,
      intro: error.message,
      submit: "Detach and delete",
      onSubmit: () => api.delete(path, { detach_domains: true }),
    });
  };
  return [
    type && smallButton("Verify", verify, `Verify ${provider.name}`),
    menu(`Actions for ${provider.name}`, [
      provider.supports_import && may("sites") && { label: "Import sites", action: () => importSites(provider) },
      type && { label: "Edit", action: edit },
      { label: "Delete", action: remove, danger: true },
    ]),
  ];
}

function addProvider(types) {
  const credentials = h("div.fields");
  const show = (slug) => fill(credentials, credentialFields(types.find((type) => type.slug === slug)));
  const options = types.toSorted((a, b) => b.kinds.includes("hosting") - a.kinds.includes("hosting"))
    .map((type) => [type.slug, `${vendorName(type)} (${type.kinds.join(", ")})`]);
  show(options[0][0]);
  formDialog({
    title: "Add a provider",
    fields: [
      { name: "provider", label: "Driver", options, onchange: (event) => show(event.target.value) },
      { name: "name", label: "Name", required: true },
      credentials,
    ],
    submit: "Save provider",
    onSubmit: (values) => {
      const { kinds } = types.find((type) => type.slug === values.provider);
      const owner = may("admin") && !kinds.some((kind) => PERSONAL_KINDS.includes(kind)) && { user_id: 0 };
      return api.post("/providers", {
        provider: { name: values.name, provider: values.provider, credentials: credentialsOf(values), ...owner },
      });
    },
  });
}

/** Built from what the driver declares. A stored secret comes masked, and the mask, sent back, keeps it. */
function credentialFields(type, provider) {
  return type.credentials.map(({ name, description, required, secret }) =>
    field({
      name: PREFIX + name,
      label: words(name).replace(/\b(api|id|url)\b/gi, (each) => each.toUpperCase()) + (required ? "" : " (optional)"),
      hint: description,
      required,
      type: secret ? "password" : "text",
      autocomplete: secret ? "new-password" : "off",
      value: provider?.credentials.find((stored) => stored.name === name)?.value,
    })
  );
}

function credentialsOf(values) {
  const given = Object.entries(values).filter(([name, value]) => name.startsWith(PREFIX) && value);
  return given.map(([name, value]) => ({ name: name.slice(PREFIX.length), value }));
}

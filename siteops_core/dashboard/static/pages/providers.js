import { api } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { ago, words } from "../core/format.js";
import { reload } from "../core/router.js";
import { may } from "../core/session.js";
import { inPlainWords, vendorName } from "../core/wording.js";
import { addButton, attempt, menu, smallButton } from "../widgets/buttons.js";
import { confirmDanger, formDialog } from "../widgets/dialogs.js";
import { field } from "../widgets/fields.js";
import { badge, card, pageHeader, titled } from "../widgets/layout.js";
import { empty } from "../widgets/states.js";
import { actionsColumn, table } from "../widgets/table.js";
import { toast } from "../widgets/toasts.js";
import { fetchFeed } from "./feed.js";
import { importSites, orderSite } from "./provider_import.js";

// Keeps a driver's field names apart from the form's own.
const [CREDENTIAL, OPTION] = ["credential:", "option:"];
// A connection of any other kind serves the whole installation, which uses only shared rows.
const PERSONAL_KINDS = ["hosting", "registrar", "marketplace"];
const KINDS = { dns: "DNS" };

const isPersonal = (type) => type.kinds.some((kind) => PERSONAL_KINDS.includes(kind));
const kindName = (kind) => KINDS[kind] ?? words(kind);

export default async function providersPage() {
  const [providers, types] = await Promise.all([api.get("/providers"), api.get("/provider-types")]);
  const typeOf = (provider) => types.find((type) => type.slug === provider.provider);
  const columns = [
    {
      label: "Name",
      cell: (each) => titled(each.name, typeOf(each) ? vendorName(typeOf(each)) : "Its driver is not installed."),
      kind: "name",
    },
    {
      label: "Kind",
      cell: (each) => h("span.row", typeOf(each)?.kinds.map((kind) => badge(kindName(kind)))),
      kind: "extra",
    },
    { label: "Status", cell: (each) => typeOf(each) && status(each, typeOf(each), providers), kind: "long" },
    actionsColumn((each) => actions(each, typeOf(each))),
  ];
  const none = empty("No providers yet", "Connect a host, a registrar, a DNS service or another vendor.");
  const add = addButton("Add provider", addProvider);
  return [
    pageHeader("Providers", { about: "Your connections to vendors.", actions: add }),
    card(null, table(columns, providers, none)),
  ];
}

function status(provider, type, providers) {
  const first = providers.find((each) => each.provider === provider.provider && each.user_id === 0);
  if (!isPersonal(type) && first !== provider) {
    return titled(
      badge("Not in use", "warn"),
      first ? `${first.name} is used instead.` : "It is not shared with the installation.",
    );
  }
  if (provider.check_error) return titled(badge("Failing", "bad"), inPlainWords(provider.check_error));
  if (provider.checked_at) return titled(badge("Connected", "good"), ["Checked ", ago(provider.checked_at)]);
  return titled(badge("Not checked"), !type.abilities.includes("verify") && "Only using it shows whether it works.");
}

function actions(provider, type) {
  const path = `/providers/${provider.provider_id}`;
  const verify = () =>
    api.get(`${path}/verify`).then(() => toast(`${provider.name} accepts the credentials.`)).finally(reload);
  const share = () => api.put(path, { provider: { user_id: 0 } }).then(reload);
  const edit = () =>
    formDialog({
      title: `Edit ${provider.name}`,
      fields: [{ name: "name", label: "Name", value: provider.name, required: true }, ...driverFields(type, provider)],
      submit: "Save",
      onSubmit: (values) => api.put(path, { provider: providerOf(values), check: true }),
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
    type?.abilities.includes("verify") && smallButton("Verify", verify, `Verify ${provider.name}`),
    menu(`Actions for ${provider.name}`, [
      provider.supports_import && may("sites") && { label: "Import sites", action: () => importSites(provider) },
      type?.abilities.includes("create_site") && may("sites") &&
      { label: "Create a site there", action: () => orderSite(provider) },
      type && !isPersonal(type) && provider.user_id !== 0 && may("admin") &&
      { label: "Use for the installation", action: share },
      type && { label: "Edit", action: edit },
      { label: "Delete", action: remove, danger: true },
    ]),
  ];
}

export async function addProvider() {
  const types = (await api.get("/provider-types")).filter((type) =>
    type.credentials.length && (may("admin") || isPersonal(type))
  );
  const typeOf = (slug) => types.find((type) => type.slug === slug);
  const own = h("div.fields");
  const show = (slug) => fill(own, driverFields(typeOf(slug)));
  const options = types.toSorted((a, b) => b.kinds.includes("hosting") - a.kinds.includes("hosting"))
    .map((type) => [type.slug, `${vendorName(type)} (${type.kinds.map(kindName).join(", ")})`]);
  show(options[0][0]);
  formDialog({
    title: "Add a provider",
    intro: "The vendor is asked first. Nothing is stored unless it accepts.",
    fields: [
      { name: "provider", label: "Vendor", options, onchange: (event) => show(event.target.value) },
      { name: "name", label: "Name", required: true },
      own,
    ],
    submit: "Save provider",
    onSubmit: async (values) => {
      const type = typeOf(values.provider);
      const owner = !isPersonal(type) && { user_id: 0 };
      await api.post("/providers", { provider: { provider: type.slug, ...providerOf(values), ...owner }, check: true });
      return type;
    },
    after: (type) => Promise.all([reload(), type.kinds.includes("advisories") && attempt(fetchFeed)]),
  });
}

/** Built from what the driver declares. A stored secret comes masked, and the mask, sent back, keeps it. */
function driverFields(type, provider) {
  const fieldOf = (prefix, stored) => ({ name, description, required, secret }) =>
    field({
      name: prefix + name,
      label: name === "base_url"
        ? "Address"
        : words(name).replace(/\b(api|id|url|soa)\b/gi, (each) => each.toUpperCase()) +
          (required || prefix === OPTION ? "" : " (optional)"),
      hint: description.replaceAll("`", ""),
      // The operator's settings may give an option instead.
      required: required && prefix === CREDENTIAL,
      type: secret ? "password" : "text",
      autocomplete: secret ? "new-password" : "off",
      value: stored?.find((each) => each.name === name)?.value,
    });
  const options = type.options.map(fieldOf(OPTION, provider?.options));
  const open = type.options.some((each) => each.required) || provider?.options.length > 0;
  return [
    ...type.credentials.map(fieldOf(CREDENTIAL, provider?.credentials)),
    may("admin") && h("details", { open }, h("summary", "Address and options"), h("div.fields", options)),
  ];
}

function providerOf(values) {
  const pairs = (prefix) =>
    Object.entries(values).filter(([name, value]) => name.startsWith(prefix) && value)
      .map(([name, value]) => ({ name: name.slice(prefix.length), value }));
  return { name: values.name, credentials: pairs(CREDENTIAL), ...may("admin") && { options: pairs(OPTION) } };
}

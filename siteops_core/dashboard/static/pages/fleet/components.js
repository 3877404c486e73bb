import { api } from "../../core/api.js";
import { fill, h } from "../../core/dom.js";
import { attempt } from "../../widgets/buttons.js";
import { formDialog } from "../../widgets/dialogs.js";
import { field, optionsOf } from "../../widgets/fields.js";
import { showJob, startJob, whereTo } from "./acting.js";

const KINDS = [["plugin", "Plugin"], ["theme", "Theme"]];
const SOURCES = [
  ["directory", "The WordPress directory"],
  ["zip", "A zip on this computer"],
  ["url", "A zip's address"],
  ["purchase", "My marketplace purchases"],
];
const SAFELY = "One site goes first, and a site that breaks is put back.";
const MOST_UPLOADED = 64 * 1024 * 1024;
const slugField = { name: "slug", label: "Slug", placeholder: "akismet", required: true, half: true };
const networkField = { name: "network", label: "On a multisite network, for all its sites", type: "checkbox" };

async function sourceFields(source, type) {
  if (source === "zip") return [{ label: "Zip file", type: "file", accept: ".zip", required: true }];
  if (source === "url") return [{ name: "package_url", label: "Address", type: "url", required: true }];
  if (source === "directory") {
    return [slugField, { name: "version", label: "Version", placeholder: "Latest", half: true }];
  }
  const options = optionsOf(await api.get(`/providers/marketplace/${type}s`), "id");
  const hint = options.length ? "" : "None is listed. Connect your marketplace account under Providers.";
  return [{ name: "item_id", label: "Purchase", options, required: true, hint }];
}

export function base64Of(file) {
  if (file.size > MOST_UPLOADED) throw new Error("The zip is larger than 64 MB. Install it by its address.");
  if (!file.size) throw new Error("The file is empty.");
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.slice(reader.result.indexOf(",") + 1));
    reader.onerror = () => reject(new Error("The file could not be read."));
    reader.readAsDataURL(file);
  });
}

export async function installComponent(targets, after = showJob) {
  const details = h("div.fields", (await sourceFields("directory")).map(field));
  const onchange = ({ target: { form: { elements: { source, type } } } }) =>
    attempt(async () => {
      if (details.dataset.source === source.value && source.value !== "purchase") return;
      details.dataset.source = source.value;
      fill(details, (await sourceFields(source.value, type.value)).map(field));
    });
  details.dataset.source = "directory";
  formDialog({
    title: "Install a plugin or theme",
    intro: `${whereTo(targets)} ${SAFELY}`,
    fields: [
      { name: "type", label: "Kind", options: KINDS, half: true, onchange },
      { name: "source", label: "From", options: SOURCES, half: true, onchange },
      h("div.field", details),
      { name: "activate", label: "Activate it", type: "checkbox" },
      networkField,
    ],
    submit: "Install",
    onSubmit: async ({ source, item_id, ...values }) => {
      const zip = source === "zip" && await base64Of(details.querySelector("input").files[0]);
      return startJob("/components/install", targets, { ...values, zip, purchase: item_id && { item_id } });
    },
    after,
  });
}

const CHANGES = {
  activate: { submit: "Activate", kinds: KINDS, extra: () => networkField },
  deactivate: { submit: "Deactivate", kinds: KINDS.slice(0, 1) },
  delete: {
    submit: "Delete",
    kinds: KINDS,
    danger: true,
    extra: (type) =>
      type !== "theme" &&
      { name: "uninstall", label: "Also run a plugin's uninstaller, which deletes its data", type: "checkbox" },
  },
};

/** `chosen` is `{type, slug}`. If it `isFixed`, the form does not ask for them. */
export function changeComponent(verb, targets, { chosen, isFixed, after = showJob } = {}) {
  const { submit, kinds, danger, extra } = CHANGES[verb];
  const start = kinds.some(([kind]) => kind === chosen?.type) ? chosen : { type: "plugin", slug: "" };
  formDialog({
    title: isFixed ? `${submit} ${chosen.slug}?` : `${submit} a ${kinds.map(([kind]) => kind).join(" or ")}`,
    intro: `${whereTo(targets)} ${SAFELY}`,
    fields: [
      !isFixed && { name: "type", label: "Kind", options: kinds, value: start.type, half: true },
      !isFixed && { ...slugField, value: start.slug },
      extra?.(isFixed && chosen.type),
    ],
    submit,
    danger,
    onSubmit: (values) => startJob(`/components/${verb}`, targets, { ...start, ...values }),
    after,
  });
}

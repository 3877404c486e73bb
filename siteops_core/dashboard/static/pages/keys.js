import { api } from "../core/api.js";
import { h } from "../core/dom.js";
import { ago } from "../core/format.js";
import { go, reload } from "../core/router.js";
import { addButton, button, menu } from "../widgets/buttons.js";
import { confirmDanger, formDialog, showSecret } from "../widgets/dialogs.js";
import { badge, card, pageHeader } from "../widgets/layout.js";
import { empty } from "../widgets/states.js";
import { actionsColumn, table } from "../widgets/table.js";

export default async function keysPage() {
  const columns = [
    { label: "Title", cell: (key) => h("span.row", h("strong", key.title), key.main ? badge("Main", "info") : null) },
    { label: "Fingerprint", cell: (key) => h("code", key.fingerprint), kind: "extra" },
    { label: "Added", cell: (key) => ago(key.created_at), kind: "muted" },
    actionsColumn(actions),
  ];
  const none = empty("No SSH keys yet", "Make one here, or add a private key that your servers accept.");
  return [
    pageHeader("SSH keys", {
      about: "A site that names no key uses the main one.",
      actions: [
        button("Jump hosts", () => go("/jump-hosts")),
        button("Add key", addKey),
        addButton("Make a key", makeKey),
      ],
    }),
    card(null, table(columns, await api.get("/keys"), none)),
  ];
}

function actions(key) {
  const path = `/keys/${key.key_id}`;
  const showPublicKey = () =>
    showSecret(key.title, "Add this line to authorized_keys on your servers.", key.public_key);
  const rename = () =>
    formDialog({
      title: `Rename ${key.title}`,
      fields: [{ name: "title", label: "Title", value: key.title, required: true }],
      submit: "Save",
      onSubmit: (values) => api.put(path, values),
    });
  const remove = () =>
    confirmDanger({
      title: `Delete the key ${key.title}?`,
      intro: key.main
        ? "Every site that names no other key logs in with it."
        : "Sites that name it go back to the main key.",
      submit: "Delete key",
      onSubmit: () => api.delete(path),
    });
  return menu(`Actions for ${key.title}`, [
    { label: "Show public key", action: showPublicKey },
    !key.main && { label: "Make main", action: () => api.put(`${path}/primary`).then(reload) },
    { label: "Rename", action: rename },
    { label: "Delete", action: remove, danger: true },
  ]);
}

export function addKey() {
  formDialog({
    title: "Add an SSH key",
    fields: [
      { name: "title", label: "Title", required: true },
      {
        name: "key",
        label: "Private key",
        rows: 8,
        required: true,
        hint: "It is stored encrypted, and never shown again.",
      },
      { name: "passphrase", label: "Passphrase, if it has one", type: "password" },
    ],
    submit: "Store key",
    onSubmit: (values) => api.post("/keys", values),
  });
}

export function makeKey() {
  formDialog({
    title: "Make an SSH key",
    intro: "Its private half never leaves SiteOps.",
    fields: [{ name: "title", label: "Title", value: "SiteOps", required: true }],
    submit: "Make key",
    onSubmit: (values) => api.post("/generated-keys", values),
    after: async (key) => {
      await reload();
      showSecret(
        key.title,
        "Add this line to authorized_keys on your servers, or to the SSH keys at your host.",
        key.public_key,
      );
    },
  });
}

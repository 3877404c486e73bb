import { api } from "../core/api.js";
import { h } from "../core/dom.js";
import { count, someOf } from "../core/format.js";
import { href } from "../core/router.js";
import { addButton, menu, smallButton } from "../widgets/buttons.js";
import { confirmDanger, formDialog } from "../widgets/dialogs.js";
import { optionsOf, several } from "../widgets/fields.js";
import { card, pageHeader, titled } from "../widgets/layout.js";
import { empty } from "../widgets/states.js";
import { actionsColumn, table } from "../widgets/table.js";

const pathOf = (host) => `/jump-hosts/${host.jump_host_id}`;

export default async function jumpHostsPage() {
  const [hosts, accounts, keys] = await Promise.all(["/jump-hosts", "/accounts", "/keys"].map((path) => api.get(path)));
  const usedFor = ({ account_ids: ids, environment_ids: { length } }) => [
    ...accounts.filter((each) => ids.includes(each.account_id)).map((each) => each.name),
    ...(length ? [count(length, "environment")] : []),
  ];
  const actions = (host) => [
    host.offered_host_key_fingerprint && smallButton("Review new key", () => reviewKey(host)),
    menu(`Actions for ${host.address}`, [
      { label: "Edit", action: () => edit(accounts, keys, host) },
      { label: "Delete", action: () => remove(host), danger: true },
    ]),
  ];
  const columns = [
    { label: "Server", cell: (host) => titled(host.address, `${host.username}, port ${host.port}`) },
    { label: "Used for", cell: (host) => someOf(usedFor(host)) || "Nothing yet" },
    {
      label: "Host key",
      cell: (host) => h("code", host.host_key_fingerprint || "Pinned at first contact"),
      kind: "extra",
    },
    actionsColumn(actions),
  ];
  return [
    pageHeader("Jump hosts", {
      parent: ["SSH keys", href("/keys")],
      about: "To use one for single environments, select them under Sites and change their settings.",
      actions: addButton("Add jump host", () => edit(accounts, keys)),
    }),
    card(
      null,
      table(columns, hosts, empty("No jump hosts", "Add one for sites that take SSH only from another server.")),
    ),
  ];
}

function edit(accounts, keys, host) {
  const options = optionsOf(accounts, "account_id");
  const ofAccounts = several("For the sites of", options, host?.account_ids ?? [], "Choose any number of accounts.");
  formDialog({
    title: host ? `Edit ${host.address}` : "Add a jump host",
    fields: [
      { name: "address", label: "SSH host", value: host?.address, required: true, half: true },
      {
        name: "port",
        label: "Port",
        type: "number",
        min: 1,
        max: 65535,
        value: host?.port ?? 22,
        required: true,
        half: true,
      },
      { name: "username", label: "SSH user", value: host?.username, required: true, half: true },
      {
        name: "key",
        label: "Key",
        options: [["", "The main key"], ...optionsOf(keys, "key_id", "title")],
        value: host?.key ?? "",
        half: true,
      },
      {
        name: "password",
        label: "Password, if no key",
        type: "password",
        autocomplete: "new-password",
        placeholder: host && "As it is",
        half: true,
      },
      ofAccounts.element,
    ],
    submit: "Save",
    onSubmit: ({ password, ...values }) => {
      const body = { ...values, account_ids: ofAccounts.chosen(), ...(password && { password }) };
      return host ? api.put(pathOf(host), body) : api.post("/jump-hosts", body);
    },
  });
}

function reviewKey(host) {
  const fingerprint = host.offered_host_key_fingerprint;
  confirmDanger({
    title: `Accept the new key of ${host.address}?`,
    intro: "Work behind this server has stopped. Accept the key only if its operator confirms the fingerprint.",
    fields: [h("pre.output", `Before: ${host.host_key_fingerprint}\nNow:    ${fingerprint}`)],
    submit: "Accept key",
    onSubmit: () => api.post(`${pathOf(host)}/host-key`, { fingerprint }),
  });
}

function remove(host) {
  confirmDanger({
    title: `Delete the jump host ${host.address}?`,
    intro: "Workers will then connect to its sites directly.",
    submit: "Delete jump host",
    onSubmit: () => api.delete(pathOf(host)),
  });
}

import { api } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { ago } from "../../core/format.js";
import { reload } from "../../core/router.js";
import { may } from "../../core/session.js";
import { addButton, button, iconButton, menu, smallButton } from "../../widgets/buttons.js";
import { confirmDanger, formDialog } from "../../widgets/dialogs.js";
import { listOf } from "../../widgets/form.js";
import { card, notice, statusBadge, titled } from "../../widgets/layout.js";
import { empty, later } from "../../widgets/states.js";
import { actionsColumn, searchableTable, table } from "../../widgets/table.js";
import { toast } from "../../widgets/toasts.js";
import { mailReply, showWarnings } from "./replies.js";
import { neededRecords } from "./needed_records.js";

export default async function forwardingTab(domain) {
  const path = `/domain/${domain.domain_id}`;
  const status = await api.get(`${path}/email-forwarding/status`);
  if (!status.forwarding_active) {
    const advice = `Mail to addresses at ${domain.name} can be passed on to other mailboxes.`;
    return card(
      null,
      empty("Forwarding is off", advice, button("Turn on forwarding", () => turnOn(domain), { kind: "primary" })),
    );
  }
  const addressOf = (alias) => `${alias.name || "*"}@${domain.name}`;
  const check = smallButton(
    "Check again",
    () => api.get(`${path}/email-forwarding/status`, { verify: 1 }).then(reload),
  );
  const remove = (alias) =>
    confirmDanger({
      title: `Stop forwarding ${addressOf(alias)}?`,
      intro: `Its mail no longer reaches ${alias.recipients.join(", ")}.`,
      submit: "Delete forward",
      onSubmit: () => api.delete(`${path}/email-forwards/${encodeURIComponent(alias.id)}`),
    });
  return [
    !status.has_mx_record && [
      notice("warn", "The forwarder has not yet seen these records, so mail may not arrive.", check),
      card(null, neededRecords([...status.receiving_dns_records, ...status.sending_dns_records])),
    ],
    searchableTable({
      noun: "forward",
      rows: await api.get(`${path}/email-forwards`),
      textOf: (alias) => [addressOf(alias), ...alias.recipients].join(" "),
      whenEmpty: empty("No address is forwarded yet"),
      actions: [
        addButton("Add forward", () => edit(domain)),
        may("admin") &&
        menu("Forwarding actions", [{
          label: "Turn off forwarding",
          action: () => turnOff(domain, status),
          danger: true,
        }]),
      ],
      columns: [
        { label: "Address", cell: (alias) => h("strong", addressOf(alias)), kind: "name" },
        { label: "Goes to", cell: (alias) => alias.recipients.map((each) => h("div", each)), kind: "long" },
        actionsColumn((alias) => [
          iconButton("pencil", `Edit ${addressOf(alias)}`, () => edit(domain, alias)),
          iconButton("trash", `Delete ${addressOf(alias)}`, () => remove(alias)),
        ]),
      ],
    }),
    card(
      "Recent mail",
      later(async () => mailTable((await api.get(`${path}/email-forwarding/logs`, { limit: 25 })).items)),
    ),
  ];
}

export function mailTable(events) {
  const columns = [
    { label: "To", cell: (event) => titled(event.recipient, event.message?.headers?.subject) },
    { label: "Outcome", cell: (event) => statusBadge(event.event ?? "unknown") },
    { label: "When", cell: (event) => ago(Math.floor(event.timestamp)), kind: "number muted" },
  ];
  return table(columns, events, empty("No mail yet"));
}

async function turnOn(domain) {
  const activate = (choice) =>
    mailReply(api.post(`/domain/${domain.domain_id}/activate-forward-email`, choice)).then(showWarnings);
  try {
    await activate().then(reload);
  } catch (error) {
    if (error.code !== "mx_conflict") throw error;
    confirmDanger({
      title: `Replace the MX records of ${domain.name}?`,
      intro: error.message,
      submit: "Replace and forward",
      onSubmit: () => activate({ overwrite_mx: true }),
    });
  }
}

function turnOff(domain, { earlier_mx: earlier }) {
  const restore = {
    name: "restore",
    label: `Send its mail to ${earlier.join(", ")} again`,
    type: "checkbox",
    checked: true,
  };
  confirmDanger({
    title: `Turn off forwarding for ${domain.name}?`,
    intro: "All of its forwards are deleted, and its mail is no longer passed on.",
    fields: [earlier.length > 0 && restore],
    typeToConfirm: domain.name,
    submit: "Turn off",
    onSubmit: ({ restore = false }) =>
      api.delete(`/domain/${domain.domain_id}/email-forwarding`, { restore_mx: restore }),
    after: ({ message }) => {
      toast(message);
      return reload();
    },
  });
}

function edit(domain, alias) {
  const path = `/domain/${domain.domain_id}/email-forwards`;
  formDialog({
    title: alias ? "Edit forward" : "Add a forward",
    fields: [
      {
        name: "name",
        label: "Address",
        value: alias?.name,
        required: true,
        hint: `The part before @${domain.name}, or * for all others.`,
      },
      {
        name: "lines",
        label: "Goes to",
        rows: 3,
        value: alias?.recipients.join("\n"),
        required: true,
        hint: "One address on each line.",
      },
    ],
    submit: "Save forward",
    onSubmit: ({ name, lines }) => {
      const values = { name, recipients: listOf(lines) };
      if (!alias) return api.post(path, values);
      return api.put(`${path}/${encodeURIComponent(alias.id)}`, { ...values, old_recipients: alias.recipients })
        .catch((error) => {
          if (error.code === "alias_changed") reload();
          throw error;
        });
    },
  });
}

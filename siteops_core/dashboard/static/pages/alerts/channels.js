import { api } from "../../core/api.js";
import { words } from "../../core/format.js";
import { reload } from "../../core/router.js";
import { iconButton, smallButton } from "../../widgets/buttons.js";
import { confirmDanger, formDialog } from "../../widgets/dialogs.js";
import { optionsOf, several } from "../../widgets/fields.js";
import { listOf } from "../../widgets/form.js";
import { card, titled } from "../../widgets/layout.js";
import { empty } from "../../widgets/states.js";
import { actionsColumn, table } from "../../widgets/table.js";
import { toast } from "../../widgets/toasts.js";

const SEVERITIES = [["critical", "Critical only"], ["high", "High and above"], ["medium", "Medium and above"], [
  "low",
  "All",
]];

export async function channelsCard(kinds) {
  const channels = await api.get("/channels");
  const narrowed = (
    channel,
  ) => [...channel.kinds.map(words), ...channel.labels, channel.account_ids.length > 0 && "some accounts"];
  const columns = [
    { label: "Channel", cell: (channel) => titled(channel.name, channel.error) },
    {
      label: "Gets",
      cell: (channel) =>
        titled(new Map(SEVERITIES).get(channel.severity), narrowed(channel).filter(Boolean).join(", ")),
      kind: "extra",
    },
    actionsColumn((channel) => [
      smallButton("Test", () => test(channel), `Test ${channel.name}`),
      iconButton("pencil", `Edit ${channel.name}`, () => edit(kinds, channel)),
      iconButton("trash", `Delete ${channel.name}`, () => remove(channel)),
    ]),
  ];
  const none = empty("No channels yet", "Send alerts to Slack, Teams, Discord, Telegram, PagerDuty and others.");
  return card("Channels", table(columns, channels, none), smallButton("Add channel", () => edit(kinds)));
}

async function test({ channel_id: id }) {
  await api.post(`/channels/${id}/test`).finally(reload);
  toast("The test message was taken.");
}

async function edit(kinds, channel) {
  const ofKinds = several("Kinds", optionsOf(kinds, "kind", "title"), channel?.kinds ?? []);
  const ofAccounts = several(
    "Accounts",
    optionsOf(await api.get("/accounts"), "account_id"),
    channel?.account_ids ?? [],
  );
  const hint = channel
    ? "Leave it blank to keep it."
    : "A webhook's URL, or an Apprise address such as tgram://token/chat.";
  formDialog({
    title: channel ? channel.name : "Add a channel",
    fields: [
      { name: "name", label: "Name", value: channel?.name ?? "", required: true, half: true },
      { name: "severity", label: "Severity", options: SEVERITIES, value: channel?.severity ?? "high", half: true },
      { name: "address", label: "Address", required: !channel, hint },
      ofKinds.element,
      ofAccounts.element,
      { name: "labels", label: "Labels of sites", value: channel?.labels.join(", ") ?? "", placeholder: "Any" },
    ],
    submit: "Save channel",
    onSubmit: ({ address, labels, ...values }) => {
      const routing = { labels: listOf(labels), kinds: ofKinds.chosen(), account_ids: ofAccounts.chosen() };
      const body = { ...values, ...routing, ...(address && { address }) };
      return channel ? api.put(`/channels/${channel.channel_id}`, body) : api.post("/channels", body);
    },
  });
}

function remove(channel) {
  confirmDanger({
    title: `Delete the channel ${channel.name}?`,
    intro: "It will get no more alerts.",
    submit: "Delete channel",
    onSubmit: () => api.delete(`/channels/${channel.channel_id}`),
  });
}

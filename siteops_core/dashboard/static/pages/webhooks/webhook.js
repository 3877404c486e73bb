import { api, basedOn } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { ago, count, dateAndTime, toDate } from "../../core/format.js";
import { go, reload, reloadSoon } from "../../core/router.js";
import { button, menu, smallButton } from "../../widgets/buttons.js";
import { confirmDanger, dialog, formDialog } from "../../widgets/dialogs.js";
import { card, pageHeader, statusBadge, titled } from "../../widgets/layout.js";
import { empty } from "../../widgets/states.js";
import { actionsColumn, table } from "../../widgets/table.js";
import { toast } from "../../widgets/toasts.js";
import { showSigningSecret, stateOf, webhookForm } from "./webhooks.js";

const SOON_MS = 60_000;

export default async function webhookPage({ webhookId, signal }) {
  const path = `/webhooks/${webhookId}`;
  const [webhook, deliveries] = await Promise.all([api.get(path), api.get(`${path}/deliveries`)]);
  const isImminent = (each) => each.status === "pending" && toDate(each.due_at) < Date.now() + SOON_MS;
  if (webhook.enabled && deliveries.some(isImminent)) reloadSoon(signal, 2000);
  const columns = [
    { label: "Event", cell: (each) => titled(each.event, each.attempts.length > 0 && outcome(each.attempts.at(-1))) },
    { label: "Status", cell: (each) => statusBadge(each.status), kind: "fit" },
    { label: "When", cell: (each) => ago(each.created_at), kind: "number muted extra" },
    actionsColumn((each) =>
      smallButton("Details", () => showDelivery(webhook, `${path}/deliveries/${each.delivery_id}`))
    ),
  ];
  return [
    pageHeader(webhook.description || webhook.url, {
      parent: ["Webhooks", "#/webhooks"],
      about: h("span.row", stateOf(webhook), h("code", `${webhook.events.join(", ")} → ${webhook.url}`)),
      actions: actions(webhook, path),
    }),
    card("Latest deliveries", table(columns, deliveries, empty("Nothing was sent yet"))),
  ];
}

function outcome({ error, status_code: status, milliseconds }) {
  return status ? `HTTP ${status} after ${milliseconds} ms` : error;
}

function actions(webhook, path) {
  const { enabled, url } = webhook;
  const edit = () =>
    formDialog({ title: "Edit the webhook", ...webhookForm(webhook, (body) => basedOn(webhook).put(path, body)) });
  const rotate = () =>
    formDialog({
      title: "Make a new secret?",
      intro: "The old one signs too for 24 hours.",
      submit: "Make secret",
      onSubmit: () => api.post(`${path}/rotate-secret`),
      after: showSigningSecret,
    });
  const remove = () =>
    confirmDanger({
      title: `Delete the webhook to ${url}?`,
      intro: "Its log goes with it, and what is pending is never sent.",
      submit: "Delete webhook",
      onSubmit: () => api.delete(path),
      after: () => go("/webhooks"),
    });
  return [
    enabled && button("Send a test", () => api.post(`${path}/test`).then(reload)),
    menu("Webhook actions", [
      { label: "Edit", action: edit },
      { label: enabled ? "Switch off" : "Switch on", action: () => api.put(path, { enabled: !enabled }).then(reload) },
      enabled && { label: "Send all undelivered now", action: () => redeliver(path) },
      { label: "Make a new secret", action: rotate },
      { label: "Delete", action: remove, danger: true },
    ]),
  ];
}

async function redeliver(path) {
  const { queued } = await api.post(`${path}/redeliver`);
  toast(`${count(queued, "delivery", "deliveries")} queued.`);
  await reload();
}

async function showDelivery(webhook, path) {
  const { event, payload, attempts } = await api.get(path);
  const columns = [
    { label: "Tried", cell: (each) => dateAndTime(each.at), kind: "fit muted" },
    { label: "Reply", cell: (each) => titled(outcome(each), each.response) },
  ];
  const again = () => redeliver(path).then(() => element.close());
  const element = dialog(event, [
    h("pre.output", { tabIndex: 0 }, payload ? JSON.stringify(payload, null, 2) : "You may no longer see this event."),
    card(null, table(columns, attempts.toReversed(), empty("Not tried yet"))),
    webhook.enabled && h("div", button("Send again", again)),
  ], { wide: true });
}

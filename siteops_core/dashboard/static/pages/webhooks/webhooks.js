import { api } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { someOf } from "../../core/format.js";
import { reload } from "../../core/router.js";
import { addButton } from "../../widgets/buttons.js";
import { formDialog, showSecret } from "../../widgets/dialogs.js";
import { listOf } from "../../widgets/form.js";
import { badge, card, link, pageHeader, titled } from "../../widgets/layout.js";
import { empty } from "../../widgets/states.js";
import { table } from "../../widgets/table.js";

export default async function webhooksPage() {
  const columns = [
    { label: "Address", cell: (each) => titled(link(each.url, `#/webhooks/${each.webhook_id}`), each.description) },
    { label: "Events", cell: (each) => h("code", someOf(each.events)), kind: "extra" },
    { label: "State", cell: stateOf, kind: "fit" },
  ];
  const none = empty("No webhooks yet", "Have another system told when a site goes down or a job fails.");
  return [
    pageHeader("Webhooks", { about: "Nobody else sees yours.", actions: addButton("Add webhook", addWebhook) }),
    card(null, table(columns, await api.get("/webhooks"), none)),
  ];
}

export function stateOf({ enabled }) {
  return enabled ? badge("On", "good") : badge("Off");
}

export function showSigningSecret({ secret }) {
  showSecret("Signing secret", "Verify deliveries with it, as Standard Webhooks says. It is shown only now.", secret);
}

/** What the forms that add and edit a webhook share. `send` gets the body for the API. */
export function webhookForm({ url, description, events = ["*"] }, send) {
  const hint = "With commas between them, as in uptime.*, job.failed, rollout.halted. A * stands for anything.";
  return {
    fields: [
      { name: "url", label: "Address", type: "url", value: url, required: true },
      { name: "events", label: "Events", value: events.join(", "), required: true, hint },
      { name: "description", label: "What it is for", value: description },
    ],
    submit: "Save webhook",
    onSubmit: (values) => send({ ...values, events: listOf(values.events) }),
  };
}

function addWebhook() {
  formDialog({
    title: "Add a webhook",
    ...webhookForm({}, (body) => api.post("/webhooks", body)),
    after: (webhook) => {
      showSigningSecret(webhook);
      return reload();
    },
  });
}

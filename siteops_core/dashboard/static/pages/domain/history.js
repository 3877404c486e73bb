import { api } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { ago } from "../../core/format.js";
import { reload } from "../../core/router.js";
import { smallButton } from "../../widgets/buttons.js";
import { formDialog } from "../../widgets/dialogs.js";
import { card, link } from "../../widgets/layout.js";
import { empty } from "../../widgets/states.js";
import { actionsColumn, table } from "../../widgets/table.js";
import { toast } from "../../widgets/toasts.js";

export default async function historyTab(domain) {
  const about = (type) => ({ entity_type: type, entity_id: domain.domain_id });
  const pages = await Promise.all(["dns_record", "dns_zone"].map((type) => api.get("/activity-logs", about(type))));
  const items = pages.flatMap((page) => page.items).sort((a, b) => b.activity_log_id - a.activity_log_id);
  const columns = [
    { label: "What", cell: (item) => [item.description, states(item.context)], kind: "long" },
    { label: "Who", cell: (item) => item.user_name, kind: "extra fit" },
    { label: "When", cell: (item) => ago(item.created_at), kind: "number muted" },
    actionsColumn(undoButton),
  ];
  return [
    card(null, table(columns, items, empty("Its records have not been changed yet"))),
    pages[0].pages > 1 && link("Older changes", `#/activity?${new URLSearchParams(about("dns_record"))}`),
  ];
}

/** For an activity row that tells of a change to a zone. */
export function undoButton({ activity_log_id, entity_type: type, entity_id: id, description, context }) {
  if (!id || !(type === "dns_record" || (type === "dns_zone" && (context.batch || context.zone)))) return false;
  const verb = context.zone ? "Restore" : "Undo";
  const ask = () =>
    formDialog({
      title: context.zone ? "Restore the zone from this copy?" : "Undo this change?",
      intro: `${description}.`,
      fields: states(context),
      submit: verb,
      onSubmit: () => api.post(`/domain/${id}/undo`, { activity_log_id }),
      after: ({ message }) => {
        toast(message);
        return reload();
      },
    });
  return smallButton(verb, ask, `${verb}: ${description}`);
}

function states(context) {
  const line = (label, set) =>
    set && h("div.muted.clamped", `${label}: `, h("code", set.values.join(", ")), ` (TTL ${set.ttl})`);
  return [line("Before", context.old), line("After", context.new)];
}

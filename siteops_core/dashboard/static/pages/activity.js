import { api } from "../core/api.js";
import { h } from "../core/dom.js";
import { ago, number, words } from "../core/format.js";
import { go, here } from "../core/router.js";
import { picker } from "../widgets/fields.js";
import { badge, card, link, pageHeader, toolbar } from "../widgets/layout.js";
import { empty } from "../widgets/states.js";
import { actionsColumn, table } from "../widgets/table.js";
import { undoButton } from "./domain/history.js";

const PAGE_OF = { site: "sites", domain: "domains", account: "accounts", rollout: "rollouts", invoice: "invoices" };
const SUBJECTS = ["site", "environment", "domain", "dns_record", "account", "user", "provider", "rollout", "invoice"];
const ACTIONS = ["created", "updated", "deleted", "executed", "restored", "deployed", "shared", "invited", "failed"];

export default async function activityPage({ query }) {
  const timezone = query.date_from || query.date_to ? Intl.DateTimeFormat().resolvedOptions().timeZone : "UTC";
  const { items, page, pages, total } = await api.get("/activity-logs", { ...query, timezone, per_page: 50 });
  const narrow = (name) => (value) => go("/activity", { ...query, [name]: value, page: "" });
  const filter = (name, label, all, values) =>
    picker(label, [["", all], ...values.map((each) => [each, words(each)])], query[name], narrow(name));
  const dayFilter = (name, label) => {
    const onchange = ({ target }) => target.value.startsWith("0") || narrow(name)(target.value);
    return h(
      "label.row.muted",
      label,
      h("input", { type: "date", ariaLabel: label, value: query[name] ?? "", onchange }),
    );
  };
  const turn = (label, to) => to >= 1 && to <= pages && h("a.button", { href: here({ ...query, page: to }) }, label);
  return [
    pageHeader("Activity", { about: "Who did what, newest first." }),
    toolbar([
      filter("entity_type", "Subject", "Any subject", SUBJECTS),
      filter("action", "Action", "Any action", ACTIONS),
      dayFilter("date_from", "From"),
      dayFilter("date_to", "To"),
    ]),
    card(null, activityTable(items)),
    pages > 1 &&
    toolbar(h("span.muted", `Page ${page} of ${number(pages)}, ${number(total)} in all`), [
      turn("Newer", page - 1),
      turn("Older", page + 1),
    ]),
  ];
}

export function activityTable(items) {
  const subject = ({ entity_type: type, entity_id: id, entity_name: name, action }) =>
    PAGE_OF[type] && id && action !== "deleted" ? link(name, `#/${PAGE_OF[type]}/${id}`) : name;
  return table(
    [
      { label: "What", cell: (item) => [item.action === "failed" && [badge("Failed", "bad"), " "], item.description] },
      { label: "Subject", cell: subject, kind: "extra" },
      { label: "Who", cell: (item) => item.user_name, kind: "extra fit" },
      { label: "When", cell: (item) => ago(item.created_at), kind: "number muted" },
      ...items.some(undoButton) ? [actionsColumn(undoButton)] : [],
    ],
    items,
    empty("No activity"),
  );
}

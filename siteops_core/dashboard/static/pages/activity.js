import { api } from "../core/api.js";
import { h } from "../core/dom.js";
import { ago, number, words } from "../core/format.js";
import { go, here } from "../core/router.js";
import { may } from "../core/session.js";
import { inPlainWords } from "../core/wording.js";
import { optionsOf, picker } from "../widgets/fields.js";
import { badge, card, link, pageHeader, toolbar } from "../widgets/layout.js";
import { empty } from "../widgets/states.js";
import { actionsColumn, table } from "../widgets/table.js";
import { whatChanged } from "./activity_changes.js";
import { undoButton } from "./domain/history.js";

const PAGE_OF = { site: "sites", domain: "domains", account: "accounts", rollout: "rollouts", invoice: "invoices" };
const SUBJECTS = ["site", "environment", "domain", "dns_record", "account", "user", "provider", "rollout", "invoice"];
const ACTIONS = ["created", "updated", "deleted", "executed", "restored", "deployed", "shared", "invited", "failed"];

export default async function activityPage({ query }) {
  const timezone = query.date_from || query.date_to ? Intl.DateTimeFormat().resolvedOptions().timeZone : "UTC";
  const [{ items, page, pages, total }, users, places] = await Promise.all([
    api.get("/activity-logs", { ...query, timezone, per_page: 50 }),
    may("admin") ? api.get("/users") : [],
    may("sites") ? api.get("/environments") : [],
  ]);
  const people = new Map([...optionsOf(users, "user_id"), ...optionsOf(items, "user_id", "user_name"), [0, "System"]]);
  const sites = new Map(optionsOf(places, "site_id"));
  const ofSite = (id) => go("/activity", { ...query, entity_type: id && "site", entity_id: id, page: "" });
  const narrow = (name) => (value) =>
    go("/activity", { ...query, ...name === "entity_type" && { entity_id: "" }, [name]: value, page: "" });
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
      h("input", {
        type: "search",
        ariaLabel: "Search activity",
        placeholder: "Search, then Enter",
        value: query.search ?? "",
        onchange: ({ target }) => narrow("search")(target.value),
      }),
      picker("Person", [["", "Anyone"], ...people], query.user_id, narrow("user_id")),
      sites.size > 0 &&
      picker("Site", [["", "Any site"], ...sites], query.entity_type === "site" ? query.entity_id : "", ofSite),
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
      {
        label: "What",
        cell: (
          item,
        ) => [
          item.action === "failed" ? [badge("Failed", "bad"), " ", inPlainWords(item.description)] : item.description,
          whatChanged(item.context),
        ],
        kind: "long",
      },
      { label: "Subject", cell: subject, kind: "extra" },
      { label: "Who", cell: (item) => item.user_name, kind: "fit" },
      { label: "When", cell: (item) => ago(item.created_at), kind: "number muted" },
      ...items.some(undoButton) ? [actionsColumn(undoButton)] : [],
    ],
    items,
    empty("No activity"),
  );
}

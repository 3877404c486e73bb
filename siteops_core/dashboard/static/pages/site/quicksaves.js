import { api } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { count, dateAndTime } from "../../core/format.js";
import { button, menu, smallButton } from "../../widgets/buttons.js";
import { badge, card, chooser, masterDetail, titled } from "../../widgets/layout.js";
import { empty, later, shortly } from "../../widgets/states.js";
import { actionsColumn, table } from "../../widgets/table.js";
import { changedFiles } from "./changed_files.js";
import { rollBack } from "./rolling_back.js";
import { openSandbox } from "./sandbox.js";

export default async function quicksavesTab(place, { query }) {
  const saves = await api.get("/quicksaves", place.scope);
  const saveNow = () => place.command("quick_backup").then(place.watch("Quicksave"));
  if (!saves.length) {
    const advice = "A quicksave records the plugins and themes, so that any change to them can be seen and undone.";
    return card(null, empty("No quicksaves yet", advice, button("Save now", saveNow, { kind: "primary" })));
  }
  const chosen = saves.find((save) => save.hash === query.hash) ?? saves[0];
  const entries = saves.map((save) => ({
    content: titled(dateAndTime(save.created_at), `WordPress ${save.core}, ${count(save.plugin_count, "plugin")}`),
    href: place.href("quicksaves", { hash: save.hash }),
    isCurrent: save === chosen,
  }));
  return masterDetail(
    card("Quicksaves", chooser("Quicksaves", entries), smallButton("Save now", saveNow)),
    await shortly(() => details(place, chosen)),
  );
}

async function details(place, save) {
  const comparison = await api.get(`/quicksaves/${save.hash}`, place.scope);
  const { previous_created_at: before } = comparison;
  const toThis = { version: "this", at: save.created_at, hash: save.hash };
  const toPrevious = { version: "previous", at: before, hash: save.hash };
  const everything = { type: "all", title: "core, plugins and themes" };
  const actions = menu("Quicksave actions", [
    { label: "Try it in a sandbox", action: () => openSandbox(place.scope, save.hash) },
    { label: "Roll everything back to this", action: () => rollBack(place, everything, toThis), danger: true },
    before &&
    { label: "Undo all of these changes", action: () => rollBack(place, everything, toPrevious), danger: true },
  ]);
  const action = (item) =>
    item.change && before
      ? smallButton("Undo", () => rollBack(place, item, toPrevious), `Undo the change to ${item.title}`)
      : smallButton("Restore", () => rollBack(place, item, toThis), `Restore ${item.title}`);
  const versions = (item) => item.changed_version ? `${item.changed_version} → ${item.version}` : item.version;
  const columns = [
    { label: "Component", cell: (item) => titled(item.title, item.value) },
    { label: "Version", cell: (item) => h("span.row", versions(item), item.change && badge(...item.change)) },
    actionsColumn(action),
  ];
  return [
    card(
      dateAndTime(save.created_at),
      table(columns, itemsOf(comparison)),
      h("code.muted", save.hash.slice(0, 7)),
      actions,
    ),
    before && card("Changed files", later(() => changedFiles(place, toPrevious))),
  ];
}

/** Core, plugins and themes as one list, in which what changed comes first. */
function itemsOf(comparison) {
  const { core, core_previous: previousCore } = comparison;
  const item = (type, change) => (each) => ({
    ...each,
    type,
    value: each.name,
    title: each.title || each.name,
    change: change(each),
  });
  const removed = () => ["Removed", "bad"];
  const items = [
    item("core", changeOf)({
      title: "WordPress",
      version: core,
      changed_version: previousCore !== core && previousCore,
    }),
    ...comparison.plugins.map(item("plugin", changeOf)),
    ...comparison.themes.map(item("theme", changeOf)),
    ...comparison.plugins_deleted.map(item("plugin", removed)),
    ...comparison.themes_deleted.map(item("theme", removed)),
  ];
  return items.toSorted((a, b) => Boolean(b.change) - Boolean(a.change));
}

function changeOf(item) {
  if (item.new) return ["Added", "good"];
  if (item.changed_version) return ["Updated", "info"];
  if (item.changed_status) return [`Now ${item.status}`, "info"];
  return item.changed ? ["Files changed", "warn"] : null;
}

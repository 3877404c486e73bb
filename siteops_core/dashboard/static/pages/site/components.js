import { h } from "../../core/dom.js";
import { href } from "../../core/router.js";
import { badge, link, statusBadge, titled } from "../../widgets/layout.js";
import { empty } from "../../widgets/states.js";
import { searchableTable } from "../../widgets/table.js";

export default function componentsTab({ environment }) {
  const rows = ["plugins", "themes"].flatMap((type) => environment[type].map((each) => ({ ...each, type })));
  const isExcluded = ({ type, name }) => environment[`updates_exclude_${type}`].includes(name);
  const elsewhere = ({ type, name }) => link("Other sites", href("/sites", { component: `${type}/${name}` }));
  return searchableTable({
    noun: "component",
    rows,
    textOf: (each) => `${each.title} ${each.name} ${each.status}`,
    whenEmpty: empty("No plugins or themes are known", "They are listed once the site has been read."),
    columns: [
      { label: "Name", cell: (each) => titled(each.title || each.name, each.name) },
      { label: "Kind", cell: (each) => each.type === "plugins" ? "Plugin" : "Theme", kind: "extra muted" },
      {
        label: "Version",
        cell: (each) => h("span.row", each.version, isExcluded(each) && badge("Not updated", "warn")),
      },
      { label: "Status", cell: (each) => statusBadge(each.status) },
      { label: "In the fleet", cell: elsewhere, kind: "extra number" },
    ],
  });
}

import { h } from "../../core/dom.js";
import { href } from "../../core/router.js";
import { addButton, button, menu } from "../../widgets/buttons.js";
import { watchJob } from "../../widgets/job_console.js";
import { badge, link, statusBadge, titled } from "../../widgets/layout.js";
import { empty } from "../../widgets/states.js";
import { actionsColumn, searchableTable } from "../../widgets/table.js";
import { changeComponent, installComponent } from "../fleet/components.js";
import { environmentLabel } from "./paths.js";
import { showVerdicts } from "./verdicts.js";

export default function componentsTab({ site, environment }) {
  const target = { ...environment, name: site.name };
  const after = (job) => watchJob("Plugins and themes", environmentLabel(target), job);

  function actions({ type, name, status }) {
    const options = { chosen: { type: type.slice(0, -1), slug: name }, isFixed: true, after };
    const item = (label, danger) => ({
      label,
      danger,
      action: () => changeComponent(label.toLowerCase(), [target], options),
    });
    const isOn = status.startsWith("active");
    const items = [
      ["inactive", "parent"].includes(status) && item("Activate"),
      isOn && type === "plugins" && item("Deactivate"),
      (status === "inactive" || (isOn && type === "plugins")) && item("Delete", true),
    ];
    return items.some(Boolean) && menu(`Actions for ${name}`, items);
  }

  const rows = ["plugins", "themes"].flatMap((type) => environment[type].map((each) => ({ ...each, type })));
  const isExcluded = ({ type, name }) => environment[`updates_exclude_${type}`].includes(name);
  const elsewhere = ({ type, name }) => link("Other sites", href("/sites", { component: `${type}/${name}` }));
  return searchableTable({
    noun: "component",
    rows,
    actions: [
      button("Audit verdicts", () => showVerdicts({ ...environment, site_id: site.site_id })),
      addButton("Install", () => installComponent([target], after)),
    ],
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
      actionsColumn(actions),
    ],
  });
}

import { api, basedOn } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { ago } from "../../core/format.js";
import { button } from "../../widgets/buttons.js";
import { formDialog } from "../../widgets/dialogs.js";
import { listOf } from "../../widgets/form.js";
import { badge, card, link, statusBadge, titled, toolbar } from "../../widgets/layout.js";
import { empty } from "../../widgets/states.js";
import { table } from "../../widgets/table.js";
import { policyFields, policyOf, windowText } from "../updates/policies.js";

const CORE_RULES = [["all", "Every release"], ["minor", "Minor releases only"], ["none", "Never"]];

export default async function updatesTab(place) {
  const { environment } = place.scope;
  const [rules, runs] = await Promise.all([
    api.get(`${place.sitePath}/settings`, { environment }),
    api.get(`${place.sitePath}/update-logs`, { environment }),
  ]);
  const updates = runs.flatMap((run) => run.updates.map((update) => ({ ...update, run })));
  const backup = ({ backup_id: id }) => id && link(`Backup ${id.slice(0, 8)} is from before`, place.href("backups"));
  const outcome = (update) =>
    h(
      "span.row",
      statusBadge(update.status),
      update.database_changed && [badge("Database changed", "warn"), backup(update)],
    );
  const columns = [
    { label: "Component", cell: (update) => titled(update.slug || "WordPress", update.reason || update.notes) },
    { label: "Version", cell: (update) => `${update.version_before} → ${update.version}` },
    { label: "Outcome", cell: outcome },
    {
      label: "Files",
      cell: ({ run }) => link("Changes", place.href("quicksaves", { hash: run.hash_after })),
      kind: "extra",
    },
    { label: "When", cell: ({ run }) => ago(run.created_at), kind: "number muted extra" },
  ];
  const none = empty("No updates yet", "Each update is checked afterwards, and undone if it breaks the site.");
  return [
    toolbar(summary(rules), [
      button("Rules", () => editRules(place, rules)),
      button("Update now", () => updateNow(place), { kind: "primary" }),
    ]),
    card(null, table(columns, updates, none)),
  ];
}

function summary({ updates_enabled: isOn, updates_window: window }) {
  const when = window && windowText(window);
  return ["Automatic updates", isOn ? badge("On", "good") : badge("Off"), isOn && h("span.muted", when)];
}

function updateNow(place) {
  formDialog({
    title: `Update ${place.label}?`,
    intro: "Core, plugins and themes are updated one by one, within its rules. One that breaks the site is undone.",
    fields: [{ name: "force", label: "Even if updates are off or the site is unhealthy", type: "checkbox" }],
    submit: "Update",
    onSubmit: (values) => place.command("update-wp", values),
    after: place.watch("Updates"),
  });
}

function editRules(place, rules) {
  const hint = "Slugs, with commas between them.";
  const exclusion = (name, label) => ({ name, label, value: rules[name].join(", "), hint });
  formDialog({
    title: `Update rules of ${place.label}`,
    fields: [
      { name: "updates_enabled", label: "Update automatically", type: "checkbox", checked: rules.updates_enabled },
      { name: "updates_core", label: "WordPress core", options: CORE_RULES, value: rules.updates_core },
      exclusion("updates_exclude_plugins", "Plugins to leave alone"),
      exclusion("updates_exclude_themes", "Themes to leave alone"),
      ...policyFields({
        wait_days: rules.updates_wait_days,
        approve_major: rules.updates_approve_major,
        window: rules.updates_window,
      }),
      {
        name: "texts",
        label: "Text that pages must hold",
        rows: 3,
        value: rules.updates_page_texts.map(({ path, text }) => `${path} ${text}`).join("\n"),
        hint: "One on each line, after its page: /shop/ Add to cart",
      },
    ],
    submit: "Save rules",
    onSubmit: (typed) => {
      const policy = Object.entries(policyOf(typed)).map(([name, value]) => [`updates_${name}`, value]);
      const values = Object.fromEntries([...Object.entries(typed).filter(([name]) => name in rules), ...policy]);
      values.updates_page_texts = listOf(typed.texts, "\n").map((line) => {
        const [path, ...rest] = line.split(/\s+/);
        return { path, text: rest.join(" ") };
      });
      for (const name of ["updates_exclude_plugins", "updates_exclude_themes"]) values[name] = listOf(values[name]);
      return basedOn(rules).put(`${place.sitePath}/settings`, { value: values }, {
        environment: place.scope.environment,
      });
    },
  });
}

import { api } from "../../core/api.js";
import { count, someOf } from "../../core/format.js";
import { may } from "../../core/session.js";
import { button, menu } from "../../widgets/buttons.js";
import { formDialog } from "../../widgets/dialogs.js";
import { planRollout } from "../plan_rollout.js";
import { environmentLabel } from "../site/paths.js";
import { idsOf, showJob } from "./acting.js";
import { changeLabels, changeSettings } from "./bulk_settings.js";
import { changeComponent, installComponent } from "./components.js";
import { componentOf } from "./rows.js";
import { changeUser } from "./user_changes.js";

export function bulkActions(targets, filters) {
  const component = componentOf(filters);
  const release = component && { type: component.type.slice(0, -1), slug: component.slug };
  const tool = (label, name) => ({ label, action: () => runTool(targets, label, name) });
  const change = (label, verb) => ({ label, action: () => changeComponent(verb, targets, { chosen: release }) });
  const user = (label, deed) => ({ label, action: () => changeUser(deed, targets) });
  return [
    button("Run command", () => runCommand(targets), { kind: "primary", icon: "terminal" }),
    button("Plan rollout", () => planRollout(targets, release)),
    menu("Plugins and themes", [
      { label: "Install", action: () => installComponent(targets) },
      change("Activate", "activate"),
      change("Deactivate", "deactivate"),
      { ...change("Delete", "delete"), danger: true },
    ], { named: true }),
    menu("Users", [
      user("Add user", "add"),
      user("Change role", "set-role"),
      user("Reset password", "reset-password"),
      user("Sign out", "end-sessions"),
      { ...user("Remove user", "remove"), danger: true },
    ], { named: true }),
    menu("More actions", [
      tool("Sync", "sync-data"),
      tool("Back up", "backup"),
      may("admin") && { label: "Add labels", action: () => changeLabels("add", targets) },
      may("admin") && { label: "Remove labels", action: () => changeLabels("remove", targets) },
      { label: "Change settings", action: () => changeSettings(targets) },
    ]),
  ];
}

/** Targets are `{environment_id, name, environment}`. A recipe is shown before it runs, unless its code is hidden. */
export async function runCommand(targets, after = showJob) {
  const recipes = (await api.get("/recipes")).filter((recipe) => recipe.content);
  const useRecipe = ({ target }) => target.form.elements.code.value = recipes[target.value]?.content ?? "";
  const options = [["", "None: type a command"], ...recipes.map((recipe, index) => [index, recipe.title])];
  const hint = "It runs in each site's folder, as its SSH user. Ctrl+Enter starts it.";
  formDialog({
    title: `Run on ${count(targets.length, "environment")}`,
    intro: someOf(targets.map(environmentLabel)),
    wide: true,
    fields: [
      recipes.length > 0 && { label: "Recipe", options, onchange: useRecipe },
      { name: "code", label: "Shell code", rows: 8, required: true, autofocus: true, hint },
    ],
    submit: "Run",
    onSubmit: ({ code }) => api.post("/run/code", { code, environments: idsOf(targets), async: true }),
    after,
  });
}

function runTool(targets, label, tool) {
  formDialog({
    title: `${label} ${count(targets.length, "environment")}?`,
    intro: someOf(targets.map(environmentLabel)),
    submit: label,
    onSubmit: () => api.post("/sites/bulk-tools", { tool, environments: idsOf(targets), async: true }),
    after: showJob,
  });
}

import { api, FieldError } from "../core/api.js";
import { count, someOf } from "../core/format.js";
import { go } from "../core/router.js";
import { formDialog } from "../widgets/dialogs.js";
import { listOf } from "../widgets/form.js";
import { environmentLabel } from "./site/paths.js";

const KINDS = [["plugin", "Plugin"], ["theme", "Theme"], ["core", "WordPress core"]];

/** Without `targets`, it is for every environment that runs the component. `release` fills in the form. */
export function planRollout(targets, release = {}) {
  const scope = targets
    ? `For ${count(targets.length, "environment")}: ${someOf(targets.map(environmentLabel))}.`
    : "For every environment that runs it.";
  formDialog({
    title: "Plan a rollout",
    intro: `${scope} Nothing changes until you start it.`,
    fields: [
      { name: "type", label: "Kind", options: KINDS, value: release.type ?? "plugin", half: true },
      { name: "slug", label: "Slug", value: release.slug, half: true },
      { name: "version", label: "To version", value: release.version, half: true },
      { name: "package_url", label: "Or from a zip's URL", type: "url", value: release.package_url, half: true },
      {
        name: "waves",
        label: "Waves",
        value: "staging, 1, 10%, 100%",
        required: true,
        hint: "Each is staging, a count or a share.",
      },
      { name: "soak", label: "Minutes between waves", type: "number", min: 0, value: 5, required: true, half: true },
      {
        name: "max_failures",
        label: "Failures to tolerate",
        type: "number",
        min: 0,
        value: 0,
        required: true,
        half: true,
      },
      { name: "include_switched_off", label: "Also where automatic updates are off", type: "checkbox" },
    ],
    submit: "Make plan",
    onSubmit: ({ waves, soak, ...rest }) => {
      if (!rest.version && !rest.package_url) {
        throw new FieldError("version", "Give a version, or the address of a zip.");
      }
      return api.post("/rollouts", {
        ...Object.fromEntries(Object.entries(rest).filter(([, value]) => value)),
        waves: listOf(waves),
        soak_seconds: soak * 60,
        environments: targets?.map((target) => target.environment_id),
      });
    },
    after: (rollout) => go(`/rollouts/${rollout.rollout_id}`),
  });
}

export function releaseName({ type, slug, version }) {
  return `${type === "core" ? "WordPress" : slug} ${version ?? ""}`.trim();
}

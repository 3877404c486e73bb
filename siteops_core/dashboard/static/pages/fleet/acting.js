import { api } from "../../core/api.js";
import { count, someOf } from "../../core/format.js";
import { go } from "../../core/router.js";
import { environmentLabel } from "../site/paths.js";

export const showJob = ({ token }) => go(`/jobs/${token}`);
export const idsOf = (targets) => [...new Set(targets.map((target) => target.environment_id))];

/** Targets are `{environment_id, name, environment}`. */
export function whereTo(targets) {
  const names = [...new Map(targets.map((each) => [each.environment_id, environmentLabel(each)])).values()];
  return `On ${count(names.length, "environment")}: ${someOf(names)}.`;
}

/** Fields that were left empty are not sent. */
export function startJob(path, targets, values) {
  const given = Object.entries(values).filter(([, value]) => value);
  return api.post(path, { ...Object.fromEntries(given), environments: idsOf(targets), async: true });
}

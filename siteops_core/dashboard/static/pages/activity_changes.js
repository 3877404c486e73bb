// @ts-check
/** @import * as Api from "api-types" */
import { h } from "../core/dom.js";
import { words } from "../core/format.js";

const BOOKKEEPING = new Set(["updated_at", "created_at", "revision"]);

/**
 * The values that an entry of the activity log changed, if it names any.
 * @param {Api.ActivityItem["context"]} context
 */
export function whatChanged(context) {
  const changes = Array.isArray(context.changes) ? context.changes : [context];
  const lines = changes.filter((each) => each?.old && each.new).flatMap((each) => differences("", each.old, each.new));
  return lines.length > 0 && h("details.changes", h("summary", "What changed"), lines.slice(0, 50));
}

function differences(name, before, after) {
  if (JSON.stringify(before) === JSON.stringify(after)) return [];
  if (![before, after].every((each) => (each ?? {}).constructor === Object)) {
    return [h("div", name && `${words(name)}: `, h("code", shown(before)), " → ", h("code", shown(after)))];
  }
  return Object.keys({ ...before, ...after }).filter((key) => !BOOKKEEPING.has(key))
    .flatMap((key) => differences(`${name} ${key}`.trim(), before?.[key], after?.[key]));
}

function shown(value) {
  if (typeof value === "boolean") return value ? "on" : "off";
  return (typeof value === "string" ? value : JSON.stringify(value ?? undefined))?.slice(0, 200) || "nothing";
}

// @ts-check
/** @import * as Api from "api-types" */
import { api, basedOn } from "./api.js";

/**
 * Call a route by the name that the API's reference gives it, so that `deno check` knows what it takes and replies.
 * With `read`, an earlier reply that a form was filled in from, saving is refused if that has changed since.
 * @template {keyof Api.Routes} Name
 * @param {Name} route
 * @param {Partial<Omit<Api.Routes[Name], "reply">> & { read?: object }} [parts]
 * @returns {Promise<Api.Routes[Name]["reply"]>}
 */
export function call(route, { path, query, body, read } = {}) {
  const [method, pattern] = route.split(" ");
  const filled = pattern.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(Object(path)[name]));
  if (method === "GET") return api.get(filled, query);
  return (read ? basedOn(read) : api)[method.toLowerCase()](filled, body, query);
}

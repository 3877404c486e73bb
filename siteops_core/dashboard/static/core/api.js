import { inPlainWords } from "./wording.js";

export const API_ROOT = document.documentElement.dataset.apiRoot;

const versions = new WeakMap();
let nonce = "";
let signedOut = () => {};

export class ApiError extends Error {
  constructor(message, status = 0, code = "", reply = {}) {
    super(inPlainWords(message));
    Object.assign(this, { status, code, reply });
    const named = reply.errors?.join?.("; ") === message
      ? reply.errors.map((each) => each.match(/^([\w.-]+): (.*)/s))
      : [];
    /** Pairs of a field's path and what is wrong with it. */
    this.faults = named.every(Boolean) ? named.map((each) => each.slice(1)) : [];
  }
}

/** For a form's own checks. It is shown by the field of this name. */
export class FieldError extends Error {
  constructor(name, reason) {
    super(reason);
    this.faults = [[name, reason]];
  }
}

export function useNonce(value) {
  nonce = value;
}

export function onSignedOut(callback) {
  signedOut = callback;
}

/** `?a=1&b=2`, without the values that are empty. */
export function queryText(values = {}) {
  const given = Object.entries(values).filter(([, value]) => ![undefined, null, ""].includes(value));
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

/**
 * The raw response, or an `ApiError`.
 * @param {string} method
 * @param {string} path
 * @param {{ query?: object, body?: object, signal?: AbortSignal, version?: string }} [options]
 */
export async function request(method, path, { query, body, signal, version } = {}) {
  const headers = {
    ...(version && { "If-Match": version }),
    ...(nonce && { "X-WP-Nonce": nonce }),
    ...(body && { "Content-Type": "application/json" }),
  };
  let response;
  try {
    response = await fetch(API_ROOT + path + queryText(query), { method, headers, signal, body: JSON.stringify(body) });
  } catch (error) {
    throw signal?.aborted ? error : new ApiError("The service cannot be reached. Check your connection.");
  }
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  if (response.status === 401) signedOut();
  throw new ApiError(
    problem.message ?? `The service answered ${response.status}.`,
    response.status,
    problem.code,
    problem,
  );
}

async function json(method, path, options) {
  const response = await request(method, path, options);
  const reply = await response.json();
  if (response.headers.has("ETag")) versions.set(reply, response.headers.get("ETag"));
  return reply;
}

/** For a form that was filled in from `read`, a reply of `api.get`. If that has changed since, saving is refused. */
export function basedOn(read) {
  const send = (method) => (path, body, query) => json(method, path, { body, query, version: versions.get(read) });
  return { post: send("POST"), put: send("PUT") };
}

export const api = {
  get: (path, query) => json("GET", path, { query }),
  post: (path, body = {}, query = {}) => json("POST", path, { body, query }),
  put: (path, body = {}, query = {}) => json("PUT", path, { body, query }),
  delete: (path, body) => json("DELETE", path, { body }),
};

/** Server-Sent Events. EventSource would not do, because it cannot send the nonce. */
export async function* events(path, signal) {
  const reader = (await request("GET", path, { signal })).body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const messages = (unfinished + chunk.value).split("\n\n");
    unfinished = messages.pop();
    for (const message of messages) {
      if (message.startsWith("data: ")) yield JSON.parse(message.slice("data: ".length));
    }
  }
}

/** Have the browser save what a route replies. */
export async function download(path, filename, query) {
  saveAs(filename, await (await request("GET", path, { query })).blob());
}

export function saveAs(filename, blob) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** The API path of a link that the service made, whose host may not be the one that this page came from. */
export function pathOf(url) {
  const { pathname, search } = new URL(url, location.href);
  const root = API_ROOT.slice(1);
  return pathname.slice(pathname.indexOf(`${root}/`) + root.length) + search;
}

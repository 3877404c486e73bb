import { fill, h } from "../core/dom.js";
import { NOTHING, words } from "../core/format.js";
import { button, copyButton } from "./buttons.js";
import { icon } from "./icons.js";

/** `parent` is the `[label, href]` of the page above. */
export function pageHeader(title, { parent, about, actions } = {}) {
  const heading = [parent && [link(...parent), h("span.muted", "/")], h("h1", title)];
  return h(
    "header.page-header",
    h("div", h("div.title", heading), about && h("p.muted", about)),
    h("div.row", actions),
  );
}

export function card(title, content, ...actions) {
  return h("section.card", title && h("header", h("h2", title), h("div.row", actions)), content);
}

export function padded(...content) {
  return h("div.padded.stack", content);
}

export function columns(...parts) {
  return h("div.columns", parts);
}

export function toolbar(start, end) {
  return h("div.toolbar", h("div.row", start), h("div.row", end));
}

/** Links as `{label, href, isCurrent}`. */
export function tabs(name, links, kind = "tabs") {
  const tab = (each) => h("a", { href: each.href, ariaCurrent: each.isCurrent ? "page" : null }, each.label);
  const nav = h("nav", { className: kind, ariaLabel: name }, links.map(tab));
  // Only sideways: a page that refreshes itself must not jump back up to its tabs.
  new ResizeObserver(() => {
    const current = nav.querySelector("[aria-current]")?.getBoundingClientRect();
    if (current) nav.scrollLeft += Math.max(0, current.right - nav.getBoundingClientRect().right);
  }).observe(nav);
  return nav;
}

/** A list beside what is chosen from it. */
export function masterDetail(list, detail) {
  return h("div.master-detail", list, detail);
}

/** Links as `{content, href, isCurrent}`, one under the other. */
export function chooser(name, entries) {
  const entry = (each) => h("a.entry", { href: each.href, ariaCurrent: each.isCurrent ? "true" : null }, each.content);
  return h("nav.chooser", { ariaLabel: name }, entries.map(entry));
}

export function segments(name, links) {
  return tabs(name, links, "segments");
}

/** An object of labels and values. A value that is false is left out. */
export function facts(values) {
  const shown = Object.entries(values).filter(([, value]) => value !== false);
  return h("dl.facts", shown.map(([label, value]) => h("div", h("dt", label), h("dd", value || NOTHING))));
}

export function figures(values) {
  return h("dl.figures", Object.entries(values).map(([label, value]) => h("div", h("dt", label), h("dd", value))));
}

/** A tone is good, warn, bad, info or nothing. */
export function badge(text, tone) {
  return h("span.badge", { className: tone }, text);
}

const STATUSES_BY_TONE = {
  good: ["active", "completed", "passed", "up", "updated", "resolved", "delivered", "clean", "remediated"],
  warn: ["paused", "nothing_updated", "partial", "rolled_back", "medium", "issues_found"],
  bad: ["down", "failed", "halted", "critical", "high", "compromised"],
  info: ["running", "started", "planned", "must-use", "investigating", "requested", "in_progress"],
};

export function statusBadge(status) {
  return badge(words(status), Object.keys(STATUSES_BY_TONE).find((tone) => STATUSES_BY_TONE[tone].includes(status)));
}

export function notice(tone, text, ...actions) {
  return h("div.notice", { className: tone }, icon("alert"), h("p", text), actions);
}

export function link(label, href) {
  return h("a", { href }, label);
}

export function externalLink(url, label = url) {
  return h("a.external", { href: url, target: "_blank", rel: "noopener noreferrer" }, label, icon("external"));
}

export function copyable(text) {
  return text && h("span.copyable", h("code.clamped", { title: text }, text), copyButton(text));
}

/** A secret that can be copied without ever being on the screen. */
export function concealed(text) {
  const holder = h("code", button("Show", () => fill(holder, text), { kind: "text" }));
  return text && h("span.copyable", holder, copyButton(text));
}

/** A name, with a quieter line under it. */
export function titled(title, detail) {
  return h("div.titled", h("strong", title), detail ? h("small", detail) : null);
}

export function meter(done, total, label) {
  return h("progress", { max: total || 1, value: done, ariaLabel: label });
}

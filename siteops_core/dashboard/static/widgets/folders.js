import { h } from "../core/dom.js";
import { icon } from "./icons.js";
import { link } from "./layout.js";

/** A path in which each folder above the end is a link. */
export function crumbs(rootName, path, hrefOf) {
  const names = path.split("/").filter(Boolean);
  const crumb = (name, depth) =>
    depth < names.length
      ? [link(name, hrefOf(names.slice(0, depth).join("/"))), h("span.muted", "/")]
      : h("span", name);
  return h("span.row.crumbs", [rootName, ...names].map(crumb));
}

export function entryName({ name, type }, href) {
  return h(
    href ? "a.file-name" : "span.file-name",
    { href: href || undefined },
    icon(type === "dir" ? "folder" : "file"),
    name,
  );
}

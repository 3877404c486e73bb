// @ts-check
import { h } from "../core/dom.js";
import { externalLink } from "./layout.js";

const KEPT = new Set("p br hr strong em s del code pre blockquote ul ol li table thead tbody tr th td".split(" "));
const asItIs = { createHTML: (/** @type {string} */ html) => html };
/** The one policy that the page allows. What it lets through goes only into a document that runs and loads nothing. */
const inert = Reflect.get(globalThis, "trustedTypes")?.createPolicy("inert", asItIs) ?? asItIs;

/**
 * Markdown that the service has made into `html`. Its elements are made anew from a short list, with no attribute but
 * a link's address. A `source` that quotes markup stays text, since rendering would swallow the quotation.
 * @param {string} html
 * @param {string} [source]
 */
export function richText(html, source = "") {
  if (/<(?!https?:)[a-z/?!]/i.test(source.replace(/```[^]*?```|`[^`]*`/g, ""))) return h("p.prose", source);
  const { body } = new DOMParser().parseFromString(inert.createHTML(html), "text/html");
  return h("div.rich", [...body.childNodes].map(rebuilt));
}

/** @param {Node} node */
function rebuilt(node) {
  if (!(node instanceof Element)) return node instanceof Text && node.data;
  const [tag, children] = [node.localName, [...node.childNodes].map(rebuilt)];
  const url = node.getAttribute(tag === "img" ? "src" : "href") ?? "";
  if (/^https?:\/\//i.test(url)) return externalLink(url, node.textContent || node.getAttribute("alt") || url);
  if (/^h\d$/.test(tag)) return h("p", h("strong", children));
  return KEPT.has(tag) ? h(tag, children) : children;
}

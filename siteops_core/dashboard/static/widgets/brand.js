import { h } from "../core/dom.js";

export function brand(name) {
  return h("span.brand", h("img", { src: import.meta.resolve("../mark.svg"), alt: "" }), h("span.clip", name));
}

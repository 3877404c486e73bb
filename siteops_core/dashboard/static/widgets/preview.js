// @ts-check
import { h } from "../core/dom.js";
import { button } from "./buttons.js";
import { dialog } from "./dialogs.js";
import { saveAs } from "../core/api.js";

/**
 * Show a whole page of HTML, with its own styles, in a frame that has no origin and runs none of its scripts.
 * @param {string} title
 * @param {string} html
 * @param {string} filename
 */
export function showPreview(title, html, filename) {
  const frame = h("iframe.preview", { src: "./preview", title, sandbox: "allow-scripts" });
  frame.addEventListener("load", () => frame.contentWindow.postMessage(html, "*"), { once: true });
  const save = () => saveAs(filename, new Blob([html], { type: "text/html" }));
  dialog(title, [h("div", button("Download", save)), frame], { wide: true });
}

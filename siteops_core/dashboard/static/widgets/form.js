import { h } from "../core/dom.js";
import { field } from "./fields.js";
import { clearFaults, showFaults } from "./faults.js";

/**
 * `fields` holds descriptions for `field`, or elements. `onSubmit` gets the values by name; if it throws, the message
 * is shown, by its field if it names one, and what was typed stays.
 */
export function form({ fields = [], submit, danger, onSubmit, beside }) {
  const error = h("p.notice.bad", { role: "alert", hidden: true });
  const send = h("button.button", { type: "submit", className: danger ? "danger" : "primary" }, submit);
  const controls = fields.filter(Boolean).map((each) => each instanceof Node ? each : field(each));
  const element = h("form", controls.length > 0 && h("div.fields", controls), error, h("footer.row", beside, send));

  element.onsubmit = async (event) => {
    event.preventDefault();
    if (send.ariaBusy) return;
    send.ariaBusy = true;
    error.hidden = true;
    clearFaults(element);
    try {
      await onSubmit(valuesOf(element));
    } catch (failure) {
      error.textContent = showFaults(element, failure);
      error.hidden = !error.textContent;
      error.scrollIntoView({ block: "nearest" });
    }
    send.ariaBusy = null;
  };
  element.addEventListener("input", ({ target }) => {
    error.hidden = true;
    clearFaults(target.closest(".field") ?? element);
  });
  element.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) element.requestSubmit();
  };
  return element;
}

export function valuesOf(element) {
  const valueOf = (control) => control.type === "checkbox" ? control.checked : control.value;
  return Object.fromEntries([...element.querySelectorAll("[name]")].map((each) => [each.name, valueOf(each)]));
}

/** The items of a list that was typed with commas or on lines. */
export function listOf(text, separator = /[,\n]/) {
  return text.split(separator).map((item) => item.trim()).filter(Boolean);
}

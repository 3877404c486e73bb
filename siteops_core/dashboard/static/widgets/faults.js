// @ts-check
/** Puts what is wrong with a form beside the fields that it is about. */
import { h, uniqueId } from "../core/dom.js";
import { words } from "../core/format.js";
import { faultSentence } from "../core/wording.js";

/**
 * Returns what belongs to no field of the form.
 * @param {HTMLFormElement} form
 * @param {Error & { faults?: [string, string][] }} failure
 */
export function showFaults(form, { message, faults = [] }) {
  if (!faults.length) return message;
  const controls = /** @type {HTMLInputElement[]} */ ([...form.querySelectorAll(".field:not([hidden]) > [name]")]);
  const unplaced = faults.flatMap(([path, reason]) => {
    const name = path.split(".").findLast((part) => !/^\d+$/.test(part)) ?? "";
    const control = controls.find((each) => each.name.split(/[:.]/).at(-1) === name);
    if (control) return mark(control, reason) ?? [];
    return faultSentence(name === "body" ? "It" : words(name.replace(/_ids?$/, "")), reason);
  });
  const first = form.querySelector("[aria-invalid]");
  first?.closest("details")?.setAttribute("open", "");
  if (!unplaced.length) form.querySelector(".fault")?.setAttribute("role", "alert");
  if (first instanceof HTMLElement) first.focus();
  return unplaced.join(" ");
}

/**
 * @param {HTMLInputElement} control
 * @param {string} reason
 */
function mark(control, reason) {
  const label = control.labels?.[0]?.textContent?.replace(/,.*| \(optional\)/, "") ?? "";
  const note = h("small.fault", { id: uniqueId() }, faultSentence(label, reason));
  control.ariaInvalid = "true";
  control.setAttribute("aria-errormessage", note.id);
  control.parentElement?.append(note);
}

/** @param {Element} within */
export function clearFaults(within) {
  for (const note of within.querySelectorAll(".fault")) note.remove();
  for (const control of within.querySelectorAll("[aria-invalid]")) {
    control.ariaInvalid = null;
    control.removeAttribute("aria-errormessage");
  }
}

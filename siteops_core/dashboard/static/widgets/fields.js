import { h, uniqueId } from "../core/dom.js";

/** Options are values, or pairs of a value and its label. */
export function select(options, properties) {
  const option = (each) =>
    Array.isArray(each) ? h("option", { value: each[0] }, each[1]) : h("option", { value: each }, each);
  return h("select", properties, options.map(option));
}

/** A select outside a form, which acts at once. */
export function picker(label, options, value, onChange) {
  return select(options, { ariaLabel: label, value: value ?? "", onchange: (event) => onChange(event.target.value) });
}

export function searchBox(label, value, onInput) {
  const oninput = (event) => onInput(event.target.value);
  return h("input", { type: "search", ariaLabel: label, placeholder: label, value, spellcheck: false, oninput });
}

/**
 * A labelled control. With `options` it is a select, and with `rows` a text area for code. `half` lets two share a
 * line. All else becomes a property of the control.
 * @param {Record<string, any>} description
 */
export function field({ label, hint, options, half, ...properties }) {
  const id = uniqueId();
  const given = { id, ...properties, ...(hint && { "aria-describedby": `${id}-hint` }) };
  const parts = [h("label", { htmlFor: id }, label), control(options, given)];
  const isSwitch = properties.type === "checkbox";
  const className = [half && "half", isSwitch && "switch"].filter(Boolean).join(" ");
  return h(
    "div.field",
    { className },
    isSwitch ? parts.reverse() : parts,
    hint ? h("small", { id: `${id}-hint` }, hint) : null,
  );
}

function control(options, properties) {
  if (options) return select(options, properties);
  const plain = { spellcheck: false, autocapitalize: "off", autocomplete: "off" };
  return h(properties.rows ? "textarea" : "input", { ...plain, ...properties });
}

export function optionsOf(records, idField, labelField = "name") {
  return records.map((record) => [record[idField], record[labelField]]);
}

/** For a form that changes how someone signs in. */
export function currentPasswordField(properties = { required: true }) {
  const kind = { type: "password", autocomplete: "current-password" };
  return { name: "current_password", label: "Your current password", ...kind, ...properties };
}

/** A list to choose several from. `chosen` reads it. */
export function several(label, options, values, hint = "Choose none for all.") {
  const element = field({ label, options, multiple: true, half: true, hint });
  const select = element.querySelector("select");
  for (const option of select.options) option.selected = values.map(String).includes(option.value);
  return { element, chosen: () => [...select.selectedOptions].map((option) => option.value) };
}

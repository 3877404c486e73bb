import { FieldError } from "../core/api.js";
import { h, uniqueId } from "../core/dom.js";
import { reload } from "../core/router.js";
import { button, copyButton, iconButton } from "./buttons.js";
import { form } from "./form.js";
import { toast } from "./toasts.js";

export function dialog(title, content, { wide } = {}) {
  const id = uniqueId();
  const element = h("dialog", { className: wide && "wide", "aria-labelledby": id });
  const close = () => element.close();
  // The header comes last, so that the focus starts in the content.
  element.append(h("div.stack", content), h("header", h("h2", { id }, title), iconButton("close", "Close", close)));
  addEventListener("hashchange", close);
  element.addEventListener("close", () => {
    removeEventListener("hashchange", close);
    element.remove();
  });
  document.body.append(element);
  element.showModal();
  return element;
}

/**
 * A form in a dialog. On success it closes, says `done`, and calls `after` with what `onSubmit` returned. By default
 * that draws the page again.
 * @param {Record<string, any>} options
 */
export function formDialog({ title, intro, wide, done, after = reload, onSubmit, ...options }) {
  const content = form({
    ...options,
    beside: button("Cancel", () => element.close()),
    onSubmit: async (values) => {
      const result = await onSubmit(values);
      element.close();
      if (done) toast(done);
      await after(result);
    },
  });
  const element = dialog(title, [intro && h("p", intro), content], { wide });
}

/**
 * The title and intro name what will be lost. With `typeToConfirm`, that text has to be typed first.
 * @param {Record<string, any>} options
 */
export function confirmDanger({ typeToConfirm, onSubmit, fields = [], ...options }) {
  const proof = typeToConfirm && { name: "proof", label: `Type ${typeToConfirm} to confirm`, required: true };
  formDialog({
    ...options,
    danger: true,
    fields: [...fields, proof],
    onSubmit: ({ proof: typed, ...values }) => {
      if (proof && typed.trim() !== typeToConfirm) throw new FieldError("proof", `That is not ${typeToConfirm}.`);
      return onSubmit(values);
    },
  });
}

export function showSecret(title, advice, secret) {
  dialog(title, [h("p", advice), h("div.secret", h("pre", secret), copyButton(secret))]);
}

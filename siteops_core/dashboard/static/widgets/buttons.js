import { h, uniqueId } from "../core/dom.js";
import { icon } from "./icons.js";
import { toast } from "./toasts.js";

/** It cannot be pressed again until its action ends, and it reports a failure. `kind` is a CSS class. */
export function button(label, action, { kind, icon: iconName, ...properties } = {}) {
  const content = [iconName && icon(iconName), label];
  const element = h("button.button", { type: "button", className: kind, ...properties }, content);
  element.onclick = async () => {
    if (element.ariaBusy) return;
    element.ariaBusy = true;
    await attempt(action);
    element.ariaBusy = null;
  };
  return element;
}

export function addButton(label, action) {
  return button(label, action, { kind: "primary", icon: "plus" });
}

export function smallButton(label, action, ariaLabel) {
  return button(label, action, { kind: "small", ariaLabel });
}

export function iconButton(name, label, action) {
  return button(null, action, { kind: "plain", icon: name, ariaLabel: label, title: label });
}

export function copyButton(text, label = "Copy") {
  return iconButton("copy", label, async () => {
    if (!navigator.clipboard) throw new Error("Browsers copy only on HTTPS pages. Select the text instead.");
    await navigator.clipboard.writeText(text);
    toast("Copied.");
  });
}

/** A button that opens a list of `{label, action, danger}`. Items that are false are left out. A `named` one shows its label. */
export function menu(label, items, { named } = {}) {
  const list = h("div.menu", { popover: "auto", id: uniqueId() });
  const opener = h(
    named ? "button.button" : "button.button.square",
    { ariaLabel: label, title: label, popoverTargetElement: list },
    named ? label : icon("more"),
  );
  for (const item of items.filter(Boolean)) {
    const onclick = () => {
      list.hidePopover();
      attempt(item.action);
    };
    list.append(h("button", { className: item.danger && "danger", onclick }, item.label));
  }
  list.onbeforetoggle = () => {
    const { top, bottom, right } = opener.getBoundingClientRect();
    const { clientWidth, clientHeight } = document.documentElement;
    const fromRight = `min(${clientWidth - right}px, 100vw - 240px)`;
    const opensDown = bottom < clientHeight * 0.6;
    list.style.inset = opensDown
      ? `${bottom + 4}px ${fromRight} auto auto`
      : `auto ${fromRight} ${clientHeight - top + 4}px auto`;
  };
  return h("span", opener, list);
}

export async function attempt(action) {
  try {
    await action();
  } catch (error) {
    toast(error.message, "bad");
  }
}

import { h } from "../core/dom.js";

const tray = h("div.toasts", { popover: "manual", ariaLive: "polite" });

export function toast(message, tone = "good") {
  const note = h("p.toast", { className: tone, role: tone === "bad" ? "alert" : "status" }, message);
  note.onclick = () => note.remove();
  // Showing it anew lifts it above any dialog that has opened since.
  document.body.append(tray);
  tray.showPopover();
  tray.append(note);
  setTimeout(() => note.remove(), tone === "bad" ? 12_000 : 4000);
}

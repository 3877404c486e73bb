import { api } from "../core/api.js";
import { h } from "../core/dom.js";
import { button } from "../widgets/buttons.js";
import { card, pageHeader, titled } from "../widgets/layout.js";
import { addSite } from "./fleet/add_site.js";
import { addKey, makeKey } from "./keys.js";

export async function firstSteps() {
  const hasKey = (await api.get("/keys")).length > 0;
  const step = (isDone, title, advice, action) =>
    h("li", { className: isDone && "done" }, titled(title, advice), action);
  const steps = [
    step(
      hasKey,
      "Store an SSH key",
      "Make one, or add one that your servers accept. Skip this if you log in with passwords.",
      !hasKey && [button("Make a key", makeKey), button("Add key", addKey)],
    ),
    step(
      false,
      "Add your first site",
      "Give its SSH login and folder. Its plugins, themes and users are read at once.",
      button("Add site", addSite, { kind: "primary" }),
    ),
    step(
      false,
      "Bring in the rest",
      "Connect your host to import many sites at a time.",
      h("a.button", { href: "#/providers" }, "Connect a provider"),
    ),
  ];
  return [
    pageHeader("Welcome", { about: "A site needs only SSH and PHP: no plugin and no agent." }),
    card(null, h("ol.steps", steps)),
  ];
}

// @ts-check
import { call } from "../../core/calls.js";
import { h } from "../../core/dom.js";
import { dialog, formDialog } from "../../widgets/dialogs.js";
import { externalLink } from "../../widgets/layout.js";

const PLAYGROUND = "https://playground.wordpress.net/";

/**
 * @param {{ site_id: number, environment: string }} query
 * @param {string} hash
 */
export function openSandbox(query, hash) {
  formDialog({
    title: "Try this quicksave in a sandbox",
    intro: "WordPress Playground runs its plugins and themes in your browser. The site is not changed.",
    fields: [{
      name: "include_database",
      label: "With the site's database as it is now",
      type: "checkbox",
      hint: "Anyone who has the link can then download the database.",
    }],
    submit: "Make a link",
    onSubmit: (body) => call("POST /quicksaves/{hash}/sandbox-token", { path: { hash }, query, body }),
    after: ({ blueprint_url: url }) =>
      dialog("The sandbox", [
        h("p", "The link works for 30 minutes. It opens a page of wordpress.net, which then reads this quicksave."),
        externalLink(`${PLAYGROUND}?blueprint-url=${encodeURIComponent(url)}`, "Open WordPress Playground"),
      ]),
  });
}

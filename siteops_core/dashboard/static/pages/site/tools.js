// @ts-check
/** The things that are done to a site now and then. */
import { call } from "../../core/calls.js";
import { h } from "../../core/dom.js";
import { ago, words } from "../../core/format.js";
import { may } from "../../core/session.js";
import { smallButton } from "../../widgets/buttons.js";
import { confirmDanger, dialog, formDialog } from "../../widgets/dialogs.js";
import { card, facts, titled } from "../../widgets/layout.js";
import { toast } from "../../widgets/toasts.js";
import { hostCard } from "./host.js";
import { scriptsCard } from "./scripts.js";

const UNDOABLE = "It is backed up first, as an undo point.";
const anyway = (reason) => ({ name: "force", label: `Even if ${reason}`, type: "checkbox" });

export default function toolsTab(place) {
  const row = ({ title, about, submit, action }) =>
    h("div.entry", titled(title, about), smallButton(submit, action, `${submit}: ${title}`));
  return [
    card("Tools", [...commands(place), ...lookups(place)].map(row)),
    scriptsCard(place),
    place.site.provider_site_id !== "" && hostCard(place),
  ];
}

function commands(place) {
  // Only a host can make a staging environment. Elsewhere, one is added under Settings.
  const canStage = place.site.provider_site_id !== "" &&
    !place.site.environments.some((each) => each.environment === "Staging");
  return [
    {
      title: "Show a maintenance page",
      about: "Visitors see a notice in place of the site.",
      command: "deactivate",
      fields: [{ name: "subject", label: "Heading" }, { name: "status_msg", label: "Message", rows: 3 }],
    },
    { title: "Take the maintenance page down", about: "Visitors see the site again.", command: "activate" },
    {
      title: "Apply the site defaults",
      about: "The time zone, address, users and recipes that new sites get.",
      command: "deploy-defaults",
    },
    {
      title: "Reset file permissions",
      about: "Files and folders get the usual permissions again.",
      command: "reset-permissions",
    },
    { title: "Check that mail arrives", about: "The site sends a test message.", command: "email-health-check" },
    ...!canStage ? [] : [{
      title: "Make a staging copy",
      about: "A copy of Production to try things on.",
      command: "production-to-staging",
    }],
    {
      title: "Switch to HTTPS",
      about: "Its address changes everywhere in the site.",
      command: "apply-https",
      fields: [anyway("HTTPS does not answer yet")],
    },
    {
      title: "Launch at another domain",
      about: "Its address changes everywhere in the site.",
      command: "launch",
      isDrastic: true,
      fields: [{ name: "value", label: "New domain", required: true }],
    },
    {
      title: "Move a site in from a zip",
      about: `The zip's files and database replace this site's. ${UNDOABLE}`,
      command: "migrate",
      isDrastic: true,
      fields: [{ name: "value", label: "The zip's address", type: "url", required: true }, {
        name: "update_urls",
        label: "Give it this site's address",
        type: "checkbox",
        checked: true,
      }, anyway("this site has newer data")],
    },
  ].map((/** @type {Record<string, any>} */ { title, about, command, fields, isDrastic }) => {
    const options = {
      title: `${title}?`,
      intro: `On ${place.label}. ${about}`,
      fields,
      submit: "Start",
      onSubmit: (values) => place.command(command, values),
      after: place.watch(title),
    };
    const action = () =>
      isDrastic ? confirmDanger({ ...options, typeToConfirm: place.site.name }) : formDialog(options);
    return { title, about, submit: "Run", action };
  });
}

function lookups({ site, environment }) {
  const path = { site_id: site.site_id };
  async function lookUp() {
    const { threat_types: lists } = await call("POST /sites/{site_id}/web-risk", { path });
    toast(
      lists.length ? `It is listed for: ${lists.map(words).join(", ").toLowerCase()}.` : "No list has it.",
      lists.length ? "bad" : "good",
    );
  }
  async function showMailCheck() {
    const check = await call("GET /sites/{site_id}/{environment}/email-health-check", {
      path: { ...path, environment: environment.environment },
    });
    dialog(
      "The last test message",
      facts({
        State: words(check.status),
        Sent: ago(check.sent_at),
        Received: ago(check.received_at, "Not yet"),
        Error: check.error || false,
      }),
    );
  }
  return [
    {
      title: "The last test message",
      about: "What became of the mail that the site sent.",
      submit: "Show",
      action: showMailCheck,
    },
    ...may("all_sites")
      ? [{
        title: "Lists of unsafe sites",
        about: "Whether browsers warn of its address.",
        submit: "Look up",
        action: lookUp,
      }]
      : [],
  ];
}

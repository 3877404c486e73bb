// @ts-check
/** @import * as Api from "api-types" */
import { call } from "../core/calls.js";
import { addButton, iconButton } from "../widgets/buttons.js";
import { confirmDanger, formDialog } from "../widgets/dialogs.js";
import { card, externalLink, pageHeader, titled } from "../widgets/layout.js";
import { empty } from "../widgets/states.js";
import { actionsColumn, table } from "../widgets/table.js";

export default async function patchesPage() {
  const about = "Your own fixed builds. A threat in a version that has one offers to roll it out.";
  return [
    pageHeader("Patches", { parent: ["Threats", "#/threats"], about, actions: addButton("Add patch", add) }),
    card(
      null,
      table(
        [
          { label: "Mends", cell: (each) => titled(`${each.slug} ${each.version}`, each.title) },
          { label: "With", cell: (each) => externalLink(each.download_url, each.patched_version) },
          actionsColumn((each) =>
            iconButton("trash", `Delete the patch of ${each.slug} ${each.version}`, () => remove(each))
          ),
        ],
        await call("GET /security-patches"),
        empty("No patches"),
      ),
    ),
  ];
}

function add() {
  formDialog({
    title: "Add a patch",
    fields: [
      { name: "type", label: "Kind", options: [["plugin", "Plugin"], ["theme", "Theme"]], half: true },
      { name: "slug", label: "Slug", required: true, half: true },
      { name: "version", label: "Flawed version", required: true, half: true },
      { name: "patched_version", label: "Patched version", required: true, half: true },
      { name: "download_url", label: "The zip's address", type: "url", required: true },
      { name: "title", label: "What it mends" },
      { name: "public", label: "Tell anyone who asks about this version, without signing in", type: "checkbox" },
    ],
    submit: "Save patch",
    onSubmit: (body) => call("POST /security-patches", { body }),
  });
}

/** @param {Api.PatchRecord} patch */
function remove(patch) {
  confirmDanger({
    title: `Stop offering the patch of ${patch.slug} ${patch.version}?`,
    submit: "Delete patch",
    onSubmit: () => call("DELETE /security-patches/{security_patch_id}", { path: patch }),
  });
}

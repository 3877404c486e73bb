// @ts-check
import { call } from "../core/calls.js";
import { go } from "../core/router.js";
import { smallButton } from "../widgets/buttons.js";
import { card, link, pageHeader } from "../widgets/layout.js";
import { empty } from "../widgets/states.js";
import { actionsColumn, table } from "../widgets/table.js";

export default async function deletedSitesPage() {
  const bringBack = ({ site_id }) =>
    call("POST /sites/{site_id}/reactivate", { path: { site_id } }).then(() => go(`/sites/${site_id}`));
  return [
    pageHeader("Deleted sites", { parent: ["Sites", "#/sites"], about: "Their servers and backups are as they were." }),
    card(
      null,
      table(
        [
          { label: "Site", cell: (site) => link(site.name, `#/sites/${site.site_id}`) },
          actionsColumn((site) => smallButton("Bring it back", () => bringBack(site), `Bring ${site.name} back`)),
        ],
        await call("GET /deleted-sites"),
        empty("No site is deleted"),
      ),
    ),
  ];
}

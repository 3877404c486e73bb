import { api } from "../core/api.js";
import { h } from "../core/dom.js";
import { ago, count, number, words } from "../core/format.js";
import { go, here } from "../core/router.js";
import { may } from "../core/session.js";
import { button } from "../widgets/buttons.js";
import { card, chooser, masterDetail, notice, pageHeader, statusBadge, titled } from "../widgets/layout.js";
import { empty } from "../widgets/states.js";
import { table } from "../widgets/table.js";
import { fetchFeed, uploadFeed } from "./feed.js";
import { threatDetails } from "./threat.js";

const REASONS = { unknown_version: "Its version cannot be read", unrated_advisory: "Nobody has rated its flaw yet" };
const keyOf = ({ type, slug, version }) => `${type}/${slug}/${version}`;

export default async function threatsPage({ query }) {
  const { threats, advisories, undecided, fleet_size: fleetSize } = await api.get("/security-threats");
  const chosen = threats.find((threat) => keyOf(threat) === query.threat) ?? threats[0];
  const entries = threats.map((threat) => ({
    content: [
      titled(
        `${threat.title || threat.slug} ${threat.version}`,
        `${count(threat.affected_count, "site")}, ${words(threat.tracking.status).toLowerCase()}`,
      ),
      statusBadge(threat.severity),
    ],
    href: here({ threat: keyOf(threat) }),
    isCurrent: threat === chosen,
  }));
  const none = advisories.status === "current"
    ? empty(
      "No known threats",
      `${count(fleetSize, "site")} checked against ${count(advisories.count, "advisory", "advisories")}.`,
    )
    : empty("No threats found so far");
  return [
    pageHeader("Threats", {
      about: "Critical and high flaws in what your sites have installed.",
      actions: may("admin") && [
        button("Patches", () => go("/patches")),
        button("Upload a feed", uploadFeed),
        button("Fetch advisories", fetchFeed),
      ],
    }),
    feedWarning(advisories),
    chosen
      ? masterDetail(card(count(threats.length, "threat"), chooser("Threats", entries)), threatDetails(chosen))
      : card(null, none),
    undecided.length > 0 && card(
      "Could not be judged",
      table([
        { label: "Component", cell: (each) => titled(`${each.slug} ${each.version}`, REASONS[each.reason]) },
        { label: "Sites", cell: (each) => number(each.affected_count), kind: "number" },
      ], undecided),
    ),
  ];
}

function feedWarning({ status, imported_at: imported, last_error: error }) {
  const state = imported
    ? h("span", "The advisories were last imported ", ago(imported))
    : "No advisories have been imported";
  return status !== "current" &&
    notice("warn", [state, `, so a site with no threat is not known to be safe. ${error}`]);
}

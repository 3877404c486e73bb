import { api } from "../core/api.js";
import { count, NOTHING } from "../core/format.js";
import { href } from "../core/router.js";
import { badge, card, link, pageHeader } from "../widgets/layout.js";
import { table } from "../widgets/table.js";

const KINDS = { php: "PHP", database: "Database", wordpress: "WordPress" };
const SUPPORT = {
  ended: ["Past its end of life", "bad"],
  ending: ["Ends soon", "warn"],
  outdated: ["Behind the newest", "warn"],
  supported: ["Supported", "good"],
  unknown: ["Not known"],
};

export const seriesName = ({ product, version }) => version ? `${product} ${version}` : "Not read yet";

export default async function versionsPage() {
  const found = await api.get("/fleet-versions");
  const sites = (kind, each) =>
    link(count(each.environment_ids.length, "site"), href("/sites", { series: `${kind}/${seriesName(each)}` }));
  const columns = (kind) => [
    { label: "Version", cell: seriesName },
    { label: "Security fixes", cell: (each) => badge(...SUPPORT[each.support]) },
    { label: "End of life", cell: (each) => each.end_of_life ?? NOTHING, kind: "extra muted" },
    { label: "In Production", cell: (each) => sites(kind, each), kind: "number" },
  ];
  return [
    pageHeader("Versions", { parent: ["Sites", href("/sites")], about: "What your sites run, as of their last sync." }),
    Object.entries(KINDS).map(([kind, title]) => card(title, table(columns(kind), found[kind]))),
  ];
}

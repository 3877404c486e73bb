import { count } from "../core/format.js";
import { listOf } from "./form.js";

/** Fields that keep someone to some of `sites`, a reply of GET /sites. */
export function someSitesFields(sites, chosen) {
  const slugs = sites.filter((site) => chosen?.site_ids?.includes(site.site_id)).map((site) => site.site);
  return [
    { name: "only_sites", label: "Only these sites", value: slugs.join(", "), hint: "Names or slugs, with commas." },
    {
      name: "only_labels",
      label: "Only sites with these labels",
      value: chosen?.labels?.join(", "),
      hint: "Leave both empty for all sites.",
    },
  ];
}

/** What was typed into those fields, as `site_ids` and `labels`, or null for all sites. */
export function someSites(sites, { only_sites, only_labels }) {
  const idOf = (name) => {
    const found = sites.find((site) => [site.site, site.name.toLowerCase()].includes(name.toLowerCase()));
    if (!found) throw new Error(`There is no site named ${name}.`);
    return found.site_id;
  };
  const lists = Object.entries({ site_ids: listOf(only_sites).map(idOf), labels: listOf(only_labels) });
  const given = lists.filter(([, list]) => list.length);
  return given.length ? Object.fromEntries(given) : null;
}

export function describeSites(chosen) {
  const listed = chosen?.site_ids && count(chosen.site_ids.length, "site");
  return [listed, chosen?.labels && `sites labelled ${chosen.labels.join(" or ")}`].filter(Boolean).join(" and ");
}

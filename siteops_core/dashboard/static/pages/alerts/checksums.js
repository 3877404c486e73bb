// @ts-check
/** Where core and plugins differ from what wordpress.org published. */
/** @import * as Api from "api-types" */
import { call } from "../../core/calls.js";
import { h } from "../../core/dom.js";
import { count, someOf, words } from "../../core/format.js";
import { href } from "../../core/router.js";
import { smallButton } from "../../widgets/buttons.js";
import { dialog } from "../../widgets/dialogs.js";
import { card, link, pageHeader } from "../../widgets/layout.js";
import { empty, later } from "../../widgets/states.js";
import { actionsColumn, table } from "../../widgets/table.js";
import { environmentLabel, sitePath } from "../site/paths.js";

const SITE = {
  label: "Site",
  cell: ({ site_id: id, site_name: name, environment }) =>
    link(environmentLabel({ name, environment }), href(sitePath(id, environment))),
};

export default async function checksumsPage() {
  const [core, plugins, unknownCore, unknownPlugins] = await Promise.all([
    call("GET /checksum-failures"),
    call("GET /plugin-checksum-failures"),
    call("GET /checksum-failures", { query: { status: "unknown" } }),
    call("GET /plugin-checksum-failures", { query: { status: "unknown" } }),
  ]);
  const changed = plugins.failures.flatMap((place) => place.slugs_affected.map((slug) => ({ ...place, slug })));
  const unchecked = [
    ...unknownCore.map((place) => ({ ...place, part: "Core" })),
    ...unknownPlugins.failures.map((place) => ({ ...place, part: "Plugins" })),
  ];
  return [
    pageHeader("Checksums", {
      parent: ["Malware", "#/malware"],
      about: "Each sync compares core and plugins with the lists of wordpress.org.",
    }),
    card(
      "Core",
      table([{ ...SITE, kind: "name" }, { label: "Files", cell: files, kind: "long" }], core, noChange(unknownCore)),
    ),
    card(
      "Plugins",
      table(
        [
          SITE,
          { label: "Plugin", cell: (each) => each.slug },
          actionsColumn((each) => smallButton("Compare", () => compare(each), `Compare ${each.slug}`)),
        ],
        changed,
        noChange(unknownPlugins.failures),
      ),
    ),
    unchecked.length > 0 &&
    card("Could not be checked", table([SITE, { label: "Part", cell: (each) => each.part }], unchecked)),
  ];
}

/** @param {unknown[]} unchecked */
function noChange(unchecked) {
  if (unchecked.length === 0) return empty("No change was found");
  return empty(`${count(unchecked.length, "environment")} could not be checked`, "No other has a change.");
}

/** @param {Api.CoreFailure} failure */
function files({ core_checksum_details: details }) {
  return ["modified", "extra", "missing"].map((kind) => {
    const paths = Object(details)[kind] ?? [];
    return paths.length > 0 && h("p.prose", `${words(kind)}, ${count(paths.length, "file")}: ${someOf(paths, 20)}`);
  });
}

/** @param {Api.PluginFailure & { slug: string }} place */
function compare({ site_slug, environment, slug }) {
  const difference = async () => {
    const { diff } = await call("POST /plugin-diff-preview", { body: { site_slug, environment, plugin_slug: slug } });
    return diff ? h("pre.output", { tabIndex: 0 }, diff) : empty("It is now the same as the published build");
  };
  dialog(`How ${slug} differs`, later(difference), { wide: true });
}

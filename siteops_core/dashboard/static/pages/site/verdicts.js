// @ts-check
/** What audits have found in the builds that an environment runs. */
/** @import * as Api from "api-types" */
import { call } from "../../core/calls.js";
import { h } from "../../core/dom.js";
import { count, number } from "../../core/format.js";
import { smallButton } from "../../widgets/buttons.js";
import { dialog } from "../../widgets/dialogs.js";
import { badge, statusBadge, titled } from "../../widgets/layout.js";
import { empty } from "../../widgets/states.js";
import { actionsColumn, table } from "../../widgets/table.js";
import { finding } from "../threat.js";

const COVERAGE = "GET /sites/{site_id}/environments/{environment_id}/audit-coverage";

/** @param {{ site_id: number, environment_id: number }} path */
export async function showVerdicts(path) {
  const { summary, components } = await call(COVERAGE, { path });
  /** @param {Api.CoveredComponent} build */
  const showFindings = async ({ hash, name, version }) => {
    const { findings } = await call(`${COVERAGE}/{hash}`, { path: { ...path, hash } });
    dialog(`${name} ${version}`, h("div.findings", findings.map(finding)), { wide: true });
  };
  dialog("Audit verdicts", [
    h("p", `${number(summary.audited)} of ${count(summary.total, "build")} audited.`),
    table(
      [
        { label: "Build", cell: (each) => titled(`${each.name} ${each.version}`, each.key_issue) },
        { label: "Verdict", cell: (each) => each.malware ? badge("Malware", "bad") : statusBadge(each.status) },
        actionsColumn((each) =>
          each.findings_count > 0 && smallButton("Findings", () => showFindings(each), `Findings in ${each.name}`)
        ),
      ],
      components,
      empty("No build is known", "They are listed once the site has been read."),
    ),
  ], { wide: true });
}

import { api } from "../core/api.js";
import { h } from "../core/dom.js";
import { ago, compareNaturally, count, words } from "../core/format.js";
import { href, reload } from "../core/router.js";
import { attempt, button, smallButton } from "../widgets/buttons.js";
import { formDialog } from "../widgets/dialogs.js";
import { picker } from "../widgets/fields.js";
import { badge, card, externalLink, link, padded, statusBadge } from "../widgets/layout.js";
import { empty } from "../widgets/states.js";
import { table } from "../widgets/table.js";
import { changeComponent } from "./fleet/components.js";
import { planRollout } from "./plan_rollout.js";
import { environmentLabel, sitePath } from "./site/paths.js";

const STATUSES = ["new", "investigating", "reported", "resolved"].map((each) => [each, words(each)]);

export function threatDetails(threat) {
  const { slug, version, type, tracking, affected_sites: sites } = threat;
  const name = `${threat.title || slug} ${version}`;
  const send = (action, values) => api.post(`/security-threats/${action}`, { slug, version, type, ...values });
  const withNote = (action, options) =>
    formDialog({
      fields: [{ name: "note", label: "Note", rows: 4, required: action === "note" }],
      onSubmit: (values) => send(action, values),
      ...options,
    });
  const intro = `The note goes on the timeline of ${count(threat.affected_count, "site")}.`;
  const setStatus = (status) => {
    if (status !== "resolved") return attempt(() => send("track", { status }).then(reload));
    statusPicker.value = tracking.status;
    withNote("resolve", { title: `Mark ${name} as resolved?`, intro, submit: "Resolve" });
  };
  const statusPicker = picker("Status", STATUSES, tracking.status, setStatus);
  const addNote = () => withNote("note", { title: `Note on ${name}`, submit: "Save note" });
  return h(
    "div.stack",
    card(name, h("div.findings", threat.findings.map(finding)), statusPicker, fixButton(threat)),
    card(
      "Affected sites",
      table(
        [
          {
            label: "Site",
            cell: (each) => link(environmentLabel(each), href(sitePath(each.site_id, each.environment, "components"))),
          },
          { label: "Installed", cell: (each) => each.installed_version, kind: "number" },
        ],
        sites,
        undefined,
        10,
      ),
    ),
    card(
      "Notes",
      table(
        [
          { label: "Note", cell: (each) => h("p.prose", each.note) },
          { label: "When", cell: (each) => ago(each.date), kind: "number muted" },
        ],
        tracking.notes,
        empty("No notes"),
      ),
      smallButton("Add note", addNote),
    ),
  );
}

function fixButton({ type, slug, patch, findings, affected_sites: sites }) {
  const fixed = findings.flatMap((each) => each.patched_versions).sort(compareNaturally).at(-1);
  if (!patch && !fixed) {
    const switchOff = () => changeComponent("deactivate", sites, { chosen: { type, slug }, isFixed: true });
    return [badge("No fix yet", "warn"), type === "plugin" && button("Deactivate it", switchOff)];
  }
  const release = patch ? { version: patch.patched_version, package_url: patch.download_url } : { version: fixed };
  const plan = () => planRollout(sites, { type, slug: type === "core" ? "" : slug, ...release });
  return ["plugin", "theme", "core"].includes(type) && button("Roll out a fix", plan, { kind: "primary" });
}

export function finding(each) {
  const notices = Object.values(each.copyrights).filter((notice) => notice?.notice);
  return padded(
    h("div.row", statusBadge(each.severity), h("strong", each.title)),
    each.description && h("p.prose", each.description),
    each.recommendation && h("p.prose", each.recommendation),
    h(
      "div.row",
      each.cve && badge(each.cve),
      each.cvss_score !== null && badge(`CVSS ${each.cvss_score}`),
      each.patched_versions.length > 0 && badge(`Fixed in ${each.patched_versions.join(", ")}`, "good"),
      each.wordfence_link && externalLink(each.wordfence_link, "Advisory"),
    ),
    // The feed's licence asks that its notices be shown with each finding.
    notices.map((notice) =>
      h(
        "small",
        h("div", notice.notice),
        `${notice.license ?? ""} `,
        notice.license_url && externalLink(notice.license_url, "Licence"),
      )
    ),
  );
}

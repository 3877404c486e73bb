import { api } from "../../core/api.js";
import { ago, number, words } from "../../core/format.js";
import { go } from "../../core/router.js";
import { may } from "../../core/session.js";
import { addButton, button } from "../../widgets/buttons.js";
import { formDialog } from "../../widgets/dialogs.js";
import { optionsOf } from "../../widgets/fields.js";
import { link, pageHeader, statusBadge, titled } from "../../widgets/layout.js";
import { empty } from "../../widgets/states.js";
import { searchableTable } from "../../widgets/table.js";
import { environmentLabel } from "../site/paths.js";

const KINDS = [
  "security_audit",
  "malware_incident",
  "performance_review",
  "accessibility_audit",
  "debug_report",
  "incident_report",
];

export default async function auditsPage() {
  const columns = [
    { label: "Audit", cell: (each) => titled(link(titleOf(each), `#/audits/${each.site_audit_id}`), siteOf(each)) },
    { label: "Status", cell: (each) => statusBadge(each.status), kind: "fit" },
    { label: "Open findings", cell: (each) => number(each.finding_counts.open), kind: "number extra" },
    { label: "Begun", cell: (each) => ago(each.created_at), kind: "number muted extra" },
  ];
  const label = may("all_sites") ? "Begin audit" : "Request audit";
  return [
    pageHeader("Audits", {
      about: "Reviews of a site, with findings.",
      actions: [
        may("all_sites") && button("Audited builds", () => go("/builds")),
        addButton(label, () => begin(label)),
      ],
    }),
    searchableTable({
      noun: "audit",
      columns,
      rows: await api.get("/site-audits"),
      textOf: (each) => `${titleOf(each)} ${siteOf(each)} ${words(each.status)}`,
      whenEmpty: empty("No audits yet"),
    }),
  ];
}

export function titleOf(audit) {
  return audit.report_title || words(audit.report_type);
}

export function siteOf({ site_name: name, environment }) {
  return environment ? environmentLabel({ name, environment }) : name;
}

async function begin(label) {
  const path = may("all_sites") ? "/site-audits" : "/site-audits/request";
  const sites = await api.get("/sites");
  if (!sites.length) throw new Error("There is no site to audit yet.");
  formDialog({
    title: label,
    fields: [
      { name: "site_id", label: "Site", options: optionsOf(sites, "site_id"), required: true },
      { name: "report_type", label: "Kind", options: KINDS.map((each) => [each, words(each)]) },
      { name: "notes", label: "Notes", rows: 4, hint: "They are not part of the report." },
    ],
    submit: label,
    onSubmit: (values) => api.post(path, { ...values, environment: "Production" }),
    after: (audit) => go(`/audits/${audit.site_audit_id}`),
  });
}

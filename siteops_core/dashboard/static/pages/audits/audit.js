import { api, basedOn, request } from "../../core/api.js";
import { dateAndTime, words } from "../../core/format.js";
import { go, href, reload } from "../../core/router.js";
import { may, session } from "../../core/session.js";
import { button, menu, smallButton } from "../../widgets/buttons.js";
import { confirmDanger, formDialog } from "../../widgets/dialogs.js";
import { card, externalLink, facts, link, notice, pageHeader, statusBadge } from "../../widgets/layout.js";
import { showPreview } from "../../widgets/preview.js";
import { sitePath } from "../site/paths.js";
import { siteOf, titleOf } from "./audits.js";
import { findingsCard } from "./findings.js";

const STATUSES = ["requested", "in_progress", "clean", "issues_found", "compromised", "remediated"];

export default async function auditPage({ auditId }) {
  const path = `/site-audits/${auditId}`;
  const audit = await api.get(path);
  const mayPublish = may("all_sites") || !(await api.get(`/sites/${audit.site_id}`)).is_guest;
  return [
    pageHeader(titleOf(audit), {
      parent: ["Audits", "#/audits"],
      about: statusBadge(audit.status),
      actions: actions(audit, path, mayPublish),
    }),
    audit.report_is_stale &&
    notice(
      "warn",
      "The public report is older than what you see here.",
      mayPublish && smallButton("Bring it up to date", () => api.post(`${path}/publish`).then(reload)),
    ),
    card(
      null,
      facts({
        "Site": link(siteOf(audit), href(sitePath(audit.site_id))),
        "Begun": dateAndTime(audit.created_at),
        "Summary": audit.summary || false,
        "Notes": audit.notes || false,
        "Public report": audit.report_url ? externalLink(audit.report_url) : "Not published",
      }),
    ),
    findingsCard(audit, `${path}/findings`),
  ];
}

function actions(audit, path, mayPublish) {
  const name = `the ${words(audit.report_type).toLowerCase()} of ${siteOf(audit)}`;
  const erase = (label, intro, onSubmit) => ({
    label,
    danger: true,
    action: () =>
      confirmDanger({ title: `Delete ${name}?`, intro, submit: label, onSubmit, after: () => go("/audits") }),
  });
  const publish = () =>
    formDialog({
      title: `Publish ${name}?`,
      intro:
        "Anyone with the link can then read the report as it is now, without signing in. The site's owner is mailed the link.",
      submit: "Publish",
      onSubmit: () => api.post(`${path}/publish`),
    });
  const takeDown = () =>
    confirmDanger({
      title: "Take the report down?",
      intro: "Its address never works again, for anyone who has it. Publishing later gives it another.",
      submit: "Take it down",
      onSubmit: () => api.delete(`${path}/publish`),
    });
  const read = async () =>
    showPreview(
      titleOf(audit),
      await (await request("GET", `${path}/html`)).text(),
      `audit-${audit.site_audit_id}.html`,
    );
  const isOwnRequest = audit.status === "requested" && audit.user_id === session.me.user_id;
  return [
    button("Report", read),
    menu("Audit actions", [
      may("all_sites") && { label: "Edit", action: () => edit(audit, path) },
      mayPublish && audit.status !== "requested" &&
      { label: audit.report_url ? "Publish again" : "Publish", action: publish },
      mayPublish && audit.report_url &&
      { label: "Take the report down", action: takeDown, danger: true },
      isOwnRequest && erase("Withdraw request", "The operator is told.", () => api.post(`${path}/cancel`)),
      may("all_sites") && erase("Delete audit", "Its findings and public report go with it.", () => api.delete(path)),
    ]),
  ];
}

function edit(audit, path) {
  formDialog({
    title: `Edit ${titleOf(audit)}`,
    fields: [
      { name: "report_title", label: "Title", value: audit.report_title, half: true },
      {
        name: "status",
        label: "Status",
        options: STATUSES.map((each) => [each, words(each)]),
        value: audit.status,
        half: true,
      },
      { name: "summary", label: "Summary", rows: 6, value: audit.summary },
    ],
    submit: "Save audit",
    onSubmit: (values) => basedOn(audit).put(path, values),
  });
}

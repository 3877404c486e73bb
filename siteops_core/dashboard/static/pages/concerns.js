import { may } from "../core/session.js";
import { sitePath } from "./site/paths.js";

const onSite = (tab) => (concern) => sitePath(concern.site_id, concern.environment, tab);
const outage = (concern) => concern.incident_id ? `/incidents/${concern.incident_id}` : onSite("uptime")(concern);

/** How the overview heads a kind of alert, its word in the fleet's table, and the page where it is dealt with. */
export const CONCERNS = {
  down: { title: "Sites down", status: "Down", path: outage },
  malware: { status: "Malware", path: () => may("all_sites") ? "/malware" : undefined },
  web_risk: { status: "Listed as unsafe" },
  core_files: { status: "Core modified" },
  takeover: { status: "Possible takeover" },
  vulnerable: { title: "Vulnerable sites", status: "Vulnerable", path: () => "/threats" },
  plugin_files: { status: "Plugin modified" },
  open_door: { status: "Open to anyone" },
  rollout: { title: "Halted rollouts", path: (concern) => `/rollouts/${concern.rollout_id}` },
  held_fix: { path: (concern) => concern.rollout_id ? `/rollouts/${concern.rollout_id}` : "/updates" },
  stuck_update: { title: "Updates that need you", path: () => "/updates" },
  update: { status: "Update failed", path: onSite("updates") },
  backup: { status: "No recent backup", path: onSite("backups") },
  drill: { status: "Drill failed", path: onSite("backups") },
  code_change: { status: "Code changed", path: onSite("quicksaves") },
  unreachable: { status: "Unreachable", path: onSite("overview") },
  certificate: { title: "Certificates expiring", status: "Certificate expiring", path: onSite("uptime") },
  mail: { status: "Mail fails" },
  overdue: { status: "Work overdue" },
  domain: { title: "Domains expiring", path: (concern) => `/domains/${concern.domain_id}/registration` },
  overlap: { path: (concern) => `/domains/${concern.domain_id}` },
  unbilled: { title: "Accounts not being invoiced", path: (concern) => `/accounts/${concern.account_id}` },
  refund: { title: "Failed refunds", path: (concern) => `/invoices/${concern.invoice_id}` },
  unchecked: { status: "Not fully checked" },
};

export const TONES = { critical: "bad", high: "bad", medium: "warn", low: "warn" };

export function pathOf(concern) {
  return CONCERNS[concern.kind]?.path?.(concern) ?? `/alerts?kind=${concern.kind}`;
}

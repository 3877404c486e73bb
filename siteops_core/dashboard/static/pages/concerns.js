import { sitePath } from "./site/paths.js";

const onSite = (tab) => (concern) => sitePath(concern.site_id, concern.environment, tab);

/** The kinds of `GET /attention`, most urgent first: how each is called, and the page where it is dealt with. */
export const CONCERNS = {
  down: { title: "Sites down", status: "Down", tone: "bad", path: onSite("uptime") },
  vulnerable: { title: "Vulnerable sites", status: "Vulnerable", tone: "bad", path: () => "/threats" },
  rollout: { title: "Halted rollouts", tone: "bad", path: (concern) => `/rollouts/${concern.rollout_id}` },
  unreachable: { title: "Unreachable over SSH", status: "Unreachable", tone: "warn", path: onSite("overview") },
  backup: { title: "No recent good backup", status: "No recent backup", tone: "warn", path: onSite("backups") },
  certificate: { title: "Certificates expiring", status: "Certificate expiring", tone: "warn", path: onSite("uptime") },
  domain: { title: "Domains expiring", tone: "warn", path: (concern) => `/domains/${concern.domain_id}/registration` },
  unbilled: {
    title: "Accounts not being invoiced",
    tone: "warn",
    path: (concern) => `/accounts/${concern.account_id}`,
  },
};

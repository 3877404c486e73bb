/**
 * Each address, the module in pages/ whose default export draws it, and the right without which it is not offered.
 * The API decides access; `needs` only spares people a page of refusals. A page that is `live` keeps itself current.
 */
export const ROUTES = [
  { path: "/", page: "overview", live: true },
  { path: "/sites", page: "fleet/fleet", needs: "sites" },
  { path: "/sites/:siteId/:environment?/:tab?", page: "site/site", needs: "sites" },
  { path: "/wordpress-users", page: "wordpress_users", needs: "sites" },
  { path: "/versions", page: "versions", needs: "sites" },
  { path: "/updates", page: "updates/updates", needs: "sites", live: true },
  { path: "/updates/:tab", page: "updates/updates", needs: "sites", live: true },
  { path: "/rollouts", page: "rollouts", needs: "sites", live: true },
  { path: "/rollouts/:rolloutId", page: "rollout", needs: "sites" },
  { path: "/alerts", page: "alerts/alerts", live: true },
  { path: "/incidents", page: "alerts/incidents", needs: "sites", live: true },
  { path: "/incidents/:incidentId", page: "alerts/incident", needs: "sites" },
  { path: "/malware", page: "alerts/malware", needs: "all_sites", live: true },
  { path: "/checksums", page: "alerts/checksums", needs: "all_sites", live: true },
  { path: "/builds", page: "audits/builds", needs: "all_sites" },
  { path: "/threats", page: "threats", needs: "all_sites", live: true },
  { path: "/audits", page: "audits/audits", needs: "sites", live: true },
  { path: "/audits/:auditId", page: "audits/audit", needs: "sites" },
  { path: "/recipes", page: "recipes", needs: "sites" },
  { path: "/jobs", page: "jobs", needs: "sites", live: true },
  { path: "/jobs/:token", page: "job" },
  { path: "/domains", page: "domains", needs: "domains" },
  { path: "/domains/:domainId/:tab?", page: "domain/domain", needs: "domains" },
  { path: "/activity", page: "activity" },
  { path: "/accounts", page: "accounts" },
  { path: "/accounts/:accountId", page: "account" },
  { path: "/billing", page: "billing/billing", needs: "view_billing" },
  { path: "/invoices/:invoiceId", page: "billing/invoice", needs: "view_billing" },
  { path: "/reports", page: "reports", needs: "send_reports" },
  { path: "/users", page: "users", needs: "admin" },
  { path: "/providers", page: "providers" },
  { path: "/keys", page: "keys", needs: "admin" },
  { path: "/jump-hosts", page: "jump_hosts", needs: "admin" },
  { path: "/webhooks", page: "webhooks/webhooks" },
  { path: "/webhooks/:webhookId", page: "webhooks/webhook" },
  { path: "/configuration", page: "configuration", needs: "admin" },
  { path: "/recovery", page: "recovery", needs: "admin", live: true },
  { path: "/deleted-sites", page: "deleted_sites", needs: "admin" },
  { path: "/site-requests", page: "site_requests", needs: "sites", live: true },
  { path: "/newsletter", page: "newsletter", needs: "admin" },
  { path: "/defaults", page: "defaults", needs: "admin" },
  { path: "/handbook", page: "handbook", needs: "all_sites" },
  { path: "/patches", page: "patches", needs: "admin" },
  { path: "/archive", page: "archive", needs: "admin" },
  { path: "/profile", page: "profile/profile" },
];

export const NAVIGATION = [
  {
    links: [
      { path: "/", label: "Overview", icon: "home" },
      { path: "/sites", label: "Sites", icon: "grid" },
      { path: "/domains", label: "Domains", icon: "globe" },
      { path: "/alerts", label: "Alerts", icon: "alert" },
      { path: "/incidents", label: "Incidents", icon: "bolt" },
    ],
  },
  {
    heading: "Maintain",
    links: [
      { path: "/updates", label: "Updates", icon: "download" },
      { path: "/rollouts", label: "Rollouts", icon: "waves" },
      { path: "/wordpress-users", label: "WordPress users", icon: "person" },
      { path: "/recipes", label: "Recipes", icon: "terminal" },
      { path: "/jobs", label: "Jobs", icon: "play" },
      { path: "/activity", label: "Activity", icon: "clock" },
    ],
  },
  {
    heading: "Security",
    links: [
      { path: "/threats", label: "Threats", icon: "shield" },
      { path: "/malware", label: "Malware", icon: "alert" },
      { path: "/audits", label: "Audits", icon: "magnifier" },
    ],
  },
  {
    heading: "Customers",
    links: [
      { path: "/accounts", label: "Accounts", icon: "briefcase" },
      { path: "/site-requests", label: "Site requests", icon: "plus" },
      { path: "/billing", label: "Billing", icon: "card" },
      { path: "/reports", label: "Reports", icon: "file" },
      { path: "/newsletter", label: "Newsletter", icon: "pencil" },
    ],
  },
  {
    heading: "Settings",
    isFolded: true,
    links: [
      { path: "/users", label: "Users", icon: "person" },
      { path: "/providers", label: "Providers", icon: "plug" },
      { path: "/keys", label: "SSH keys", icon: "key" },
      { path: "/defaults", label: "Site defaults", icon: "copy" },
      { path: "/handbook", label: "Handbook", icon: "folder" },
      { path: "/webhooks", label: "Webhooks", icon: "bolt" },
      { path: "/recovery", label: "Recovery", icon: "shield" },
      { path: "/configuration", label: "Configuration", icon: "sliders" },
    ],
  },
];

/** Pages that are reached from another, under whose entry in the menu they stand. */
export const SUBPAGES = [
  { path: "/versions", label: "Versions", under: "/sites" },
  { path: "/deleted-sites", label: "Deleted sites", under: "/sites" },
  { path: "/patches", label: "Patches", under: "/threats" },
  { path: "/checksums", label: "Checksums", under: "/malware" },
  { path: "/builds", label: "Audited builds", under: "/audits" },
  { path: "/jump-hosts", label: "Jump hosts", under: "/keys" },
  { path: "/archive", label: "Archive", under: "/recovery" },
];

/**
 * Each address, the module in pages/ whose default export draws it, and the right without which it is not offered.
 * The API decides access; `needs` only spares people a page of refusals.
 */
export const ROUTES = [
  { path: "/", page: "overview" },
  { path: "/sites", page: "fleet/fleet", needs: "sites" },
  { path: "/sites/:siteId/:environment?/:tab?", page: "site/site", needs: "sites" },
  { path: "/updates", page: "updates/updates", needs: "sites" },
  { path: "/updates/:tab", page: "updates/updates", needs: "sites" },
  { path: "/rollouts", page: "rollouts", needs: "sites" },
  { path: "/rollouts/:rolloutId", page: "rollout", needs: "sites" },
  { path: "/alerts", page: "alerts/alerts" },
  { path: "/incidents", page: "alerts/incidents", needs: "sites" },
  { path: "/incidents/:incidentId", page: "alerts/incident", needs: "sites" },
  { path: "/malware", page: "alerts/malware", needs: "all_sites" },
  { path: "/threats", page: "threats", needs: "all_sites" },
  { path: "/audits", page: "audits/audits", needs: "sites" },
  { path: "/audits/:auditId", page: "audits/audit", needs: "sites" },
  { path: "/recipes", page: "recipes", needs: "sites" },
  { path: "/jobs", page: "jobs", needs: "sites" },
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
  { path: "/webhooks", page: "webhooks/webhooks" },
  { path: "/webhooks/:webhookId", page: "webhooks/webhook" },
  { path: "/configuration", page: "configuration", needs: "admin" },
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
    heading: "Operate",
    links: [
      { path: "/updates", label: "Updates", icon: "download" },
      { path: "/rollouts", label: "Rollouts", icon: "waves" },
      { path: "/threats", label: "Threats", icon: "shield" },
      { path: "/malware", label: "Malware", icon: "alert" },
      { path: "/audits", label: "Audits", icon: "magnifier" },
      { path: "/recipes", label: "Recipes", icon: "terminal" },
      { path: "/jobs", label: "Jobs", icon: "play" },
      { path: "/activity", label: "Activity", icon: "clock" },
    ],
  },
  {
    heading: "Manage",
    links: [
      { path: "/accounts", label: "Accounts", icon: "briefcase" },
      { path: "/billing", label: "Billing", icon: "card" },
      { path: "/reports", label: "Reports", icon: "file" },
      { path: "/users", label: "Users", icon: "person" },
      { path: "/providers", label: "Providers", icon: "plug" },
      { path: "/keys", label: "SSH keys", icon: "key" },
      { path: "/webhooks", label: "Webhooks", icon: "bolt" },
      { path: "/configuration", label: "Configuration", icon: "sliders" },
    ],
  },
];

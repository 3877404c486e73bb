// @ts-check
import { words } from "../core/format.js";

const NAMES = {
  "run-code": "Command",
  "sync-data": "Sync",
  "sync-with-usage": "Sync",
  "update-wp": "Updates",
  "apply-https": "Switch to HTTPS",
  "change-component": "Plugin or theme change",
  "change-user": "User change",
  "back-up-siteops": "Backup of SiteOps",
  "activate": "End of maintenance",
  "deactivate": "Maintenance page",
  "new": "Setting up",
};

/** @param {string} operation */
export function jobName(operation) {
  return NAMES[operation] ?? words(operation);
}

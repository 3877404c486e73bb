import { api } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { ago, bytes, NOTHING, number } from "../../core/format.js";
import { may } from "../../core/session.js";
import { smallButton } from "../../widgets/buttons.js";
import { badge, card, columns, concealed, copyable, facts, figures, link, titled } from "../../widgets/layout.js";
import { empty } from "../../widgets/states.js";
import { actionsColumn, table } from "../../widgets/table.js";
import { logIn } from "./logging_in.js";

export default async function overviewTab(place) {
  const { environment } = place;
  const details = await api.get(`${place.sitePath}/details`);
  return [
    figures({
      "WordPress": environment.core || NOTHING,
      "PHP": environment.details.php_version || NOTHING,
      "Plugins": environment.synced_at ? number(environment.plugins.length) : NOTHING,
      "Storage": bytes(environment.storage || null),
    }),
    columns(
      h("div.stack", healthCard(place), belongingCard(details)),
      h("div.stack", accessCard(environment), usersCard(place)),
    ),
  ];
}

function healthCard({ environment, href }) {
  const core = { 1: badge("Intact", "good"), 0: badge("Changed", "bad") }[environment.core_verify_checksums];
  return card(
    "Health",
    facts({
      "Last read": ago(environment.synced_at),
      "Last good backup": h(
        "span.row",
        ago(environment.last_backup_at),
        environment.backup_error && badge("Failing", "bad"),
      ),
      "Proved restorable": ago(environment.last_proved_restorable_at),
      "Core files": core ?? badge("Not checked"),
      "Uptime monitor": link(environment.monitor_enabled ? "On" : "Off", href("uptime")),
      "Automatic updates": link(environment.updates_enabled ? "On" : "Off", href("updates")),
    }),
  );
}

function belongingCard({ account, domains, shared_with: reachedBy }) {
  const shares = reachedBy.filter((each) => each.account_id !== account.account_id);
  const accountLink = (each) => may("admin") ? link(each.name, `#/accounts/${each.account_id}`) : each.name;
  return card(
    "Belongs to",
    facts({
      "Account": accountLink(account),
      "Shared with": shares.length > 0 && shares.map((each) => h("div", accountLink(each))),
      "Domains": domains.length > 0 && domains.map((each) => h("div", link(each.name, `#/domains/${each.domain_id}`))),
    }),
  );
}

function accessCard(environment) {
  return card(
    "Access",
    facts({
      "SSH": copyable(environment.ssh),
      "SSH password": Boolean(environment.password) && concealed(environment.password),
      "Folder": copyable(environment.home_directory),
      "Database": copyable(environment.database_name),
      "Database user": copyable(environment.database_username),
      "Database password": concealed(environment.database_password),
    }),
  );
}

function usersCard(place) {
  const shown = [
    { label: "User", cell: (user) => titled(String(user.user_login), String(user.user_email ?? "")) },
    { label: "Role", cell: (user) => String(user.roles ?? ""), kind: "muted" },
    actionsColumn((user) => smallButton("Log in", () => logIn(place, user.ID), `Log in as ${user.user_login}`)),
  ];
  return card("WordPress users", table(shown, place.environment.users, empty("None read yet"), 8));
}

"""What a sync of Production may reveal. Each condition mails once, and again only after it has ended."""

from typing import Any

from siteops_core.base.context import Context
from siteops_core.base.events import subscriber
from siteops_core.base.mail import Mail
from siteops_core.organization.users.operator import alert_operator
from siteops_core.security.notices.facts import at_most_a_page
from siteops_core.sites.details import merge_details
from siteops_core.sites.models import Environment
from siteops_core.wordpress.inventory.ingest import EnvironmentSynced


@subscriber
def alert_once(ctx: Context, event: EnvironmentSynced) -> None:
    environment = event.environment
    if not environment.is_production:
        return
    details = environment.details
    alerts = {
        "default_role_alerted": _default_role(environment),
        "registration_role_alerted": _registration(environment),
    }
    checksums = details.get("core_checksum_details")
    # A check that could not be made neither raises the alert nor ends it.
    if isinstance(checksums, dict) and checksums.get("status") in ("pass", "warning", "fail"):
        alerts["checksum_alerted"] = _modified_core(environment, checksums)
    begun = {flag: mail for flag, mail in alerts.items() if mail and not details.get(flag)}
    ended = [flag for flag, mail in alerts.items() if not mail and flag in details]
    if begun or ended:
        merge_details(ctx, environment, dict.fromkeys(begun, True), remove=ended)
    for mail in begun.values():
        alert_operator(ctx, mail)


def _modified_core(environment: Environment, checksums: dict[str, Any]) -> Mail | None:
    modified = checksums.get("modified")
    if checksums["status"] != "fail" or not modified or not isinstance(modified, list):
        return None
    said = "These core files no longer match their checksums. Compare them with a clean copy of WordPress."
    files = at_most_a_page([str(each) for each in modified])
    return Mail(f"Modified core files: {environment.site.name}", [said], _where(environment), files)


def _default_role(environment: Environment) -> Mail | None:
    if environment.details.get("default_role") != "administrator":
        return None
    said = "Every new user becomes an administrator. Change the default role, and review the site's users."
    return Mail(f"The default role is administrator: {environment.site.name}", [said], _where(environment))


def _registration(environment: Environment) -> Mail | None:
    role = environment.details.get("default_role")
    if environment.details.get("registration") not in ("1", 1) or role in (None, "", "subscriber"):
        return None
    said = "Anyone can register, and gets a role other than subscriber. Check that this is meant."
    facts = {**_where(environment), "Default role": str(role)[:100]}
    return Mail(f"Open registration: {environment.site.name}", [said], facts)


def _where(environment: Environment) -> dict[str, object]:
    return {"Site": f"{environment.label}, #{environment.site_id}", "Address": environment.home_url}

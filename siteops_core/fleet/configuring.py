"""Settings for many sites at once. Each is changed as its own route would, and needs the same right."""

from dataclasses import replace

from sqlalchemy import select

from siteops_core.base.caller import UNLIMITED, Right, Scope
from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest, Forbidden
from siteops_core.base.events import subscriber
from siteops_core.base.schemas import Count, Done, Id
from siteops_core.base.web.admission import require_scope
from siteops_core.base.web.endpoints import endpoint
from siteops_core.jobs.commands.schemas import DryRun, Targeted
from siteops_core.jobs.commands.targets import dry_run_of, targets_of
from siteops_core.monitoring.uptime.enrolling import switch_monitor
from siteops_core.organization.accounts.members import require_accounts
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.sites.access import reachable
from siteops_core.sites.details import change_backup_settings
from siteops_core.sites.jump_hosts.routing import known_jump_host, route
from siteops_core.sites.models import Site
from siteops_core.sites.onboarding.import_plan import RulesImported
from siteops_core.sites.schemas import BackupSettings
from siteops_core.sites.sharing.shares import assign_accounts
from siteops_core.updates.rules import change_rules
from siteops_core.updates.schemas import Rules


class SelectionSettings(Targeted):
    """What is left out stays as it is, inside `updates` and `backup_settings` too."""

    updates: Rules | None = None
    backup_settings: BackupSettings | None = None
    monitor_enabled: bool | None = None
    customer_id: Id | None = None
    """The account whose sites they become."""
    account_id: Id | None = None
    """The account that pays for them."""
    jump_host_id: Count | None = None
    """The jump host that they are reached through. With 0 they have none of their own."""


class SettingsSaved(Done):
    sites: int
    environments: int


@endpoint("POST", "/selection/settings", needs=Right.SITES)
def configure_selection(ctx: Context, body: SelectionSettings) -> SettingsSaved | DryRun:
    """Set update rules, backups, monitoring or accounts for the targets. If one is refused, nothing is changed."""
    accounts = body.model_dump(include={"account_id", "customer_id"}, exclude_none=True)
    updates, backups = (each and each.sent() for each in (body.updates, body.backup_settings))
    if not (accounts or updates or backups or body.monitor_enabled is not None or body.jump_host_id is not None):
        raise BadRequest("Give at least one setting to change.", code="nothing_to_update")
    if (accounts or body.jump_host_id is not None) and (not ctx.caller.is_admin or ctx.caller.limits is not UNLIMITED):
        said = "Only an administrator, with a password that has no limits, may change a site's account or jump host."
        raise Forbidden(said, code="rest_forbidden")
    jump_host = known_jump_host(ctx, "jump_host_id", body.jump_host_id) if body.jump_host_id else None
    parts = {Scope.UPDATES: updates, Scope.BACKUPS: backups, Scope.MONITORING: body.monitor_enabled is not None}
    for scope in filter(parts.get, parts):
        require_scope(ctx.caller, scope)
    for field, account_id in accounts.items():
        require_accounts(ctx, field, account_id)
    targets = targets_of(ctx, body)
    sites = sorted({each.site for each in targets}, key=lambda site: site.site_id)
    if backups or body.monitor_enabled is not None:
        _require_own(ctx, sites)
    if body.dry_run:
        return dry_run_of(targets)
    for site in sites:
        if accounts:
            assign_accounts(ctx, site, accounts)
        if body.backup_settings and backups:
            change_backup_settings(ctx, site, body.backup_settings)
    for environment in targets:
        if body.updates and updates:
            change_rules(ctx, environment, body.updates)
        if body.monitor_enabled is not None:
            switch_monitor(ctx, environment, on=body.monitor_enabled)
        if body.jump_host_id is not None:
            said = f"Set the jump host of {environment.label} to {jump_host.address if jump_host else 'none'}"
            record(ctx, replace(environment.site.subject, needs=Right.ADMIN), Action.UPDATED, said)
    if body.jump_host_id is not None:
        route(ctx, jump_host, "environment_id", [each.environment_id for each in targets])
    return SettingsSaved(sites=len(sites), environments=len(targets))


def _require_own(ctx: Context, sites: list[Site]) -> None:
    own = set(ctx.db.scalars(select(Site.site_id).where(reachable(ctx.caller, Right.OWN_SITES))))
    if shared := [site.name for site in sites if site.site_id not in own]:
        raise Forbidden(f"{shared[0]} is only shared with you, so you may not set its backups or monitoring.")


@subscriber
def apply_imported_rules(ctx: Context, event: RulesImported) -> None:
    change_rules(ctx, event.environment, Rules.model_validate(event.rules))

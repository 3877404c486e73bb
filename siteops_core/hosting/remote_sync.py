"""Reading a site's connection details anew from its host."""

from typing import Any

from sqlalchemy import select

from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest
from siteops_core.base.secrets import token_hash
from siteops_core.base.signing import sign
from siteops_core.hosting.connections import Host, driver_class, host_of, remote_environments, remote_id, remote_sites
from siteops_core.hosting.linking import LOGIN_FIELDS, read_login
from siteops_core.hosting.schemas import Change, ConnectReport, SyncReport
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.providers.credentials import MASK
from siteops_core.providers.rows import IMPORT_ABILITIES
from siteops_core.sdk import RemoteEnvironment
from siteops_core.sites.details import merge_details
from siteops_core.sites.environments import HOST_LOGIN, add_environment, set_fields
from siteops_core.sites.models import STAGING, Environment, Site
from siteops_core.sites.showing import environment_records
from siteops_core.wordpress.inventory.operations import start_sync

FOLLOWED = [name for name in LOGIN_FIELDS if name != "home_directory"]
"""A folder that differs from the host's was most likely corrected by hand."""


def sync_with_host(ctx: Context, site: Site, *, dry_run: bool, unattended: bool = False) -> SyncReport:
    """While `unattended`, it leaves the folder alone, and a login that may be a person's."""
    if reason := _reason_to_skip(ctx, site):
        return SyncReport(status="skipped", message=reason)
    host = host_of(ctx, site)
    site_id = site.provider_site_id or _id_by_name(ctx, host, site)
    if not site_id:
        message = f"{site.provider} does not list exactly one unlinked site named {site.name}."
        return SyncReport(status="skipped", message=f"{message} Set provider_site_id with PUT /sites/update.")

    remote, fields = remote_environments(host.driver, site_id), FOLLOWED if unattended else LOGIN_FIELDS
    logins = {
        each: {
            name: value for name, value in read_login(host.driver, remote[each.environment]).items() if name in fields
        }
        for each in site.environments
        if each.environment in remote
    }
    for each, login in logins.items():
        if each.home_directory in host.driver.other_folders(login.get("home_directory", "")):
            del login["home_directory"]
    kept = [each for each, login in logins.items() if unattended and _differences(each, login) and _is_own(ctx, each)]
    logins = {each: login for each, login in logins.items() if each not in kept}
    changes = [change for environment, login in logins.items() for change in _differences(environment, login)]
    if not site.provider_site_id:
        changes.insert(0, Change(environment="", field="provider_site_id", before="", after=site_id))
    warnings = [
        f"{site.provider} has no {each.environment} environment."
        for each in site.environments
        if each.environment not in remote
    ]
    warnings += [
        f"The login of {each.label} differs from the host's and was kept. A remote sync by hand replaces it."
        for each in kept
    ]
    if STAGING in remote and not site.environment(STAGING):
        warnings.append(f"{site.provider} has a Staging environment that is not connected.")

    if not changes:
        for environment in logins if unattended else ():
            _note_as_the_hosts(ctx, environment)
        if kept:
            return SyncReport(status="skipped", message="Nothing was changed.", warnings=warnings)
        return SyncReport(status="in-sync", message="The connection details match.", warnings=warnings)
    report = SyncReport(
        status="updated", message=f"{len(changes)} value(s) would change.", changes=changes, warnings=warnings
    )
    if not dry_run:
        _apply(ctx, host, site, site_id, logins)
        report.message, report.environments = f"Changed {len(changes)} value(s).", environment_records(ctx, site)
    return report


def connect_environment(ctx: Context, site: Site, name: str) -> ConnectReport:
    if name != STAGING:
        raise BadRequest("Only a Staging environment can be connected.", code="unsupported_environment")
    if site.environment(name):
        return ConnectReport(status="exists", message=f"{site.name} already has a {name} environment.")
    if reason := _reason_to_skip(ctx, site):
        return ConnectReport(status="skipped", message=reason)
    host = host_of(ctx, site)
    remote = remote_environments(host.driver, remote_id(site)).get(name)
    if remote is None:
        return ConnectReport(status="none", message=f"{site.provider} has no {name} environment for {site.name}.")
    linked = link_environment(ctx, host, site, remote)
    start_sync(ctx, [linked])
    message = f"Connected {linked.label}."
    return ConnectReport(status="connected", message=message, environments=environment_records(ctx, site))


def link_environment(ctx: Context, host: Host, site: Site, remote: RemoteEnvironment) -> Environment:
    """Add it to the site, or give the one of that name the host's connection details."""
    login = read_login(host.driver, remote)
    if environment := ctx.locked(site).environment(remote.name):
        set_fields(environment, login, login_is_trusted=host.is_trusted)
        return environment
    return add_environment(ctx, site, remote.name, login, login_is_trusted=host.is_trusted)


def _reason_to_skip(ctx: Context, site: Site) -> str:
    if not driver_class(ctx, site.provider).can(*IMPORT_ABILITIES):
        return f"{site.provider} does not tell connection details."
    return "The site has environment variables, so its connection is set by hand." if site.environment_vars else ""


def _id_by_name(ctx: Context, host: Host, site: Site) -> str:
    names = {site.name.lower(), site.site}
    matches = [each.id for each in remote_sites(ctx, host) if each.name.lower() in names]
    if len(matches) != 1 or ctx.db.scalar(
        select(Site.site_id).where(host.holds_site, Site.provider_site_id == matches[0])
    ):
        return ""
    return matches[0]


def _differences(environment: Environment, login: dict[str, Any]) -> list[Change]:
    def shown(field: str, value: object) -> str:
        return MASK if field == "password" and value else str(value)

    pairs = [(field, getattr(environment, field), login[field]) for field in LOGIN_FIELDS if field in login]
    return [
        Change(environment=environment.environment, field=field, before=shown(field, old), after=shown(field, new))
        for field, old, new in pairs
        if old != new
    ]


def _apply(ctx: Context, host: Host, site: Site, site_id: str, logins: dict[Environment, dict[str, Any]]) -> None:
    if ctx.locked(site).provider_site_id != site_id:
        site.provider_site_id = site_id
        record(ctx, site.subject, Action.UPDATED, f"Found {site.name} at {site.provider}", provider_site_id=site_id)
    for environment, login in logins.items():
        if changed := set_fields(ctx.locked(environment), login, login_is_trusted=host.is_trusted):
            said = f"Corrected the connection settings of {environment.label} from {site.provider}"
            record(ctx, site.subject, Action.UPDATED, said, environment=environment.environment, fields=changed)
            start_sync(ctx, [environment])
        _note_as_the_hosts(ctx, environment)


def _login_mark(ctx: Context, environment: Environment) -> str:
    return token_hash(sign(ctx, "host-login", [getattr(environment, name) for name in FOLLOWED], until=None))


def _note_as_the_hosts(ctx: Context, environment: Environment) -> None:
    if environment.details.get(HOST_LOGIN) != (mark := _login_mark(ctx, environment)):
        merge_details(ctx, environment, {HOST_LOGIN: mark})


def _is_own(ctx: Context, environment: Environment) -> bool:
    """It has changed since it last matched the host's. If it was never seen to match, it is kept while it works."""
    if mark := environment.details.get(HOST_LOGIN):
        return bool(mark != _login_mark(ctx, environment))
    return environment.synced_at is not None and not environment.sync_error

"""Adding, changing and removing a site's environments."""

from collections.abc import Mapping
from typing import Any

from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest, Conflict
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.organization.configuration.key_formats import fingerprint
from siteops_core.sites.details import merge_details
from siteops_core.sites.jump_hosts.models import JumpHost
from siteops_core.sites.models import Environment, Site

HOST_LOGIN = "host_login_hash"
"""In the details: a mark of the login as the host last gave it. The daily remote sync replaces no other."""


def add_environment(
    ctx: Context, site: Site, name: str, fields: Mapping[str, Any], *, login_is_trusted: bool
) -> Environment:
    if site.environment(name):
        raise Conflict(f"{site.name} already has a {name} environment.", code="duplicate_environment")
    environment = Environment(**{**fields, "environment": name}, login_is_trusted=login_is_trusted)
    site.environments.append(environment)
    ctx.db.flush()
    record(ctx, site.subject, Action.CREATED, f"Added {environment.label}", environment=name)
    return environment


def set_fields(environment: Environment, fields: Mapping[str, Any], *, login_is_trusted: bool) -> list[str]:
    """Returns the names of those that changed. Another server means another host key, and the trust of its source."""
    changed = [name for name, value in fields.items() if getattr(environment, name) != value]
    for name in changed:
        setattr(environment, name, fields[name])
    if {"address", "port"}.intersection(changed):
        environment.host_key = environment.offered_host_key = ""
    if {"address", "port", "username"}.intersection(changed):
        is_whole_login = {"address", "username"} <= fields.keys()
        environment.login_is_trusted = login_is_trusted and (environment.login_is_trusted or is_whole_login)
    return changed


def change_environment(ctx: Context, environment: Environment, fields: Mapping[str, Any]) -> None:
    if changed := set_fields(environment, fields, login_is_trusted=ctx.caller.is_admin):
        said = f"Changed the connection settings of {environment.label}"
        record(ctx, environment.site.subject, Action.UPDATED, said, environment=environment.environment, fields=changed)
        if environment.site.provider_site_id and {"address", "port", "username", "password"}.intersection(changed):
            merge_details(ctx, environment, {HOST_LOGIN: "replaced"})


def remove_environment(ctx: Context, environment: Environment) -> None:
    if environment.is_production:
        raise BadRequest("Production cannot be removed. Delete the site instead.", code="protected")
    site = environment.site
    record(ctx, site.subject, Action.DELETED, f"Removed {environment.label}", environment=environment.environment)
    site.environments.remove(environment)


def take_offered_key(server: Environment | JumpHost, name: str, expected: str) -> tuple[str, str]:
    """Pin the key that it now shows. Returns the old fingerprint and the new."""
    if not server.offered_host_key:
        raise Conflict(f"{name} has shown no new host key.", code="no_new_host_key")
    old, new = fingerprint(server.host_key), fingerprint(server.offered_host_key)
    if expected != new:
        raise Conflict(f"The server shows the key {new}, not {expected}.", code="fingerprint_mismatch")
    server.host_key, server.offered_host_key = server.offered_host_key, ""
    return old, new


def accept_host_key(ctx: Context, environment: Environment, expected: str) -> None:
    old, new = take_offered_key(ctx.locked(environment), environment.label, expected)
    said = f"Accepted a new host key for {environment.label}"
    record(
        ctx,
        environment.site.subject,
        Action.ACCEPTED_HOST_KEY,
        said,
        environment=environment.environment,
        old=old,
        new=new,
    )

"""The ingest commands that store what was read from a site."""

from dataclasses import dataclass
from typing import Any

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest
from siteops_core.base.web.inputs import refuse_unstorable
from siteops_core.sites.details import merge_details
from siteops_core.sites.environments import HOST_LOGIN, set_fields
from siteops_core.sites.ingest.commands import Answer, Posted, carry_out, ingest_command
from siteops_core.sites.ingest.site_commands import (
    SET_ONLY_BY_PEOPLE,
    as_merged,
    has_details_as_text,
    posted_environment,
)
from siteops_core.sites.models import Environment, Site
from siteops_core.sites.naming import follow_address
from siteops_core.wordpress.components import LISTED
from siteops_core.wordpress.inventory.installs import replace_installs
from siteops_core.wordpress.inventory.readings import SESSIONS_ERROR
from siteops_core.wordpress.inventory.schemas import EnvironmentColumns, WordPressUser

NOT_COLUMNS = {
    *("site_id", "environment_id", "environment", "screenshot", "created_at", "updated_at", "collected_at"),
    *("plugins", "themes", "users", "privileged_users", "details"),
}
_SET_HERE = ("fathom", "deactivated", "performance_monitor_enabled", "allowed_hosts", "audit_summary", HOST_LOGIN)


@dataclass(frozen=True)
class EnvironmentSynced:
    """Published by sync-data once the new inventory and details are stored."""

    environment: Environment


@dataclass(frozen=True)
class UsersRead:
    environment: Environment
    users: list[WordPressUser]
    privileged: list[WordPressUser] | None


@dataclass(frozen=True)
class DetailsChanged:
    """Published by either command, with the keys of `details` that now hold something else."""

    environment: Environment
    keys: frozenset[str]


@ingest_command("update-environment")
def update_environment(ctx: Context, site: Site | None, data: EnvironmentColumns, posted: Posted) -> Answer:
    environment = _locked(ctx, posted_environment(ctx, site, posted, data.environment_id))
    _store(ctx, environment, data)
    # A client that posts its whole copy sends the copy's time along, and clears these by leaving them out.
    if data.updated_at and has_details_as_text(posted) and "console_errors" not in (data.details or {}):
        merge_details(ctx, environment, {}, remove=["console_errors"])
    return _answer(f"Updated {environment.label}.", environment, data, posted)


@ingest_command("sync-data")
def sync_data(ctx: Context, site: Site | None, data: EnvironmentColumns, posted: Posted) -> Answer:
    environment = _locked(ctx, posted_environment(ctx, site, posted, data.environment_id))
    collected_at = min(data.collected_at or now(), now())
    if environment.synced_at and collected_at <= environment.synced_at:
        return Answer(response=f"Kept the newer data of {environment.label}.", environment=as_merged(posted))
    _store(ctx, environment, data)
    if SESSIONS_ERROR in environment.details and SESSIONS_ERROR not in (data.details or {}):
        merge_details(ctx, environment, {}, remove=[SESSIONS_ERROR])
    environment.synced_at, environment.sync_error = collected_at, ""
    site = environment.site
    site.updated_at = now()
    if "connection_errors" in site.details:
        merge_details(ctx, site, {}, remove=["connection_errors"])
    if environment.is_production and data.home_url:
        follow_address(site, data.home_url)
    ctx.publish(EnvironmentSynced(environment))
    return _answer(f"Synced {environment.label}.", environment, data, posted)


def store_collected(ctx: Context, site: int | str, environment: str, data: dict[str, Any]) -> Answer:
    """A collector's reading as a sync, and its session signal, if that is sound, as a snapshot."""
    post, columns = {"site_id": site, "environment": environment}, dict(data)
    signal = columns.pop("session_signal", None)
    answer = carry_out(ctx, post | {"command": "sync-data", "data": columns})
    if signal:
        try:
            carry_out(ctx, post | {"command": "session-snapshot", "data": signal})
        except BadRequest as refusal:
            answer.response += f" No session snapshot was stored ({refusal})."
    return answer


def _locked(ctx: Context, environment: Environment) -> Environment:
    """The site before its environment, as everywhere, so that two writers never wait for each other."""
    if ctx.installation.database.is_sqlite:
        return environment  # A post is read and carried out under SQLite's one lock.
    ctx.locked(environment.site)
    return ctx.locked(environment)


def _store(ctx: Context, environment: Environment, data: EnvironmentColumns) -> None:
    columns = {name: value for name, value in data.sent_values().items() if name not in NOT_COLUMNS}
    if "core_verify_checksums" in data.model_fields_set:
        columns["core_verify_checksums"] = data.core_verify_checksums
    if data.details:
        refuse_unstorable(data.details, ("details",))
        columns |= _listed_details(data.details)
        sent = {key: value for key, value in data.details.items() if not _is_ours(key)}
        before = merge_details(ctx, environment, sent)
        if changed := frozenset(key for key, value in sent.items() if before.get(key) != value):
            ctx.publish(DetailsChanged(environment, changed))
    if data.users is not None:
        environment.users = [vars(user) for user in data.users]
        ctx.publish(UsersRead(environment, data.users, data.privileged_users))
    set_fields(environment, columns, login_is_trusted=True)
    lists = {kind: listed for name, kind in LISTED.items() if (listed := getattr(data, name)) is not None}
    replace_installs(ctx, environment.environment_id, lists)


def _is_ours(key: str) -> bool:
    return key in SET_ONLY_BY_PEOPLE or key in _SET_HERE or key.endswith("_alerted")


def _listed_details(details: dict[str, Any]) -> dict[str, Any]:
    """Those that fleet lists and filters need are copied into columns."""
    listed: dict[str, Any] = {}
    for name in details.keys() & {"php_version", "database_version"}:
        listed[name] = str(details[name] or "")[:50]
    if (cache := str(details.get("restic_cache"))).isdecimal() and len(cache) < 16:
        listed["restic_cache"] = int(cache)
    return listed


def _answer(response: str, environment: Environment, data: EnvironmentColumns, posted: Posted) -> Answer:
    return Answer(response=response, environment=as_merged(posted, environment.details if data.details else None))

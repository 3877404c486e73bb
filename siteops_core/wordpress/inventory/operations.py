"""Syncing: the worker reads a site and reports it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import case
from sqlalchemy.orm.attributes import flag_modified

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.declarations import Function, declare
from siteops_core.base.errors import Problem
from siteops_core.jobs.models import Job, Lane
from siteops_core.jobs.operations import operation
from siteops_core.jobs.starting import start_job
from siteops_core.jobs.work import Work
from siteops_core.organization.alerts.kinds import Finding, condition
from siteops_core.organization.alerts.models import Urgency
from siteops_core.sdk import Cancelled, SiteError
from siteops_core.sites.details import merge_details
from siteops_core.sites.findings import found_at, looked_at
from siteops_core.sites.models import Environment
from siteops_core.wordpress.inventory.checksums import checksum_lists
from siteops_core.wordpress.inventory.collector import collect
from siteops_core.wordpress.inventory.readings import SESSIONS_ERROR
from siteops_core.wordpress.php import WordPressNotFound


@dataclass(frozen=True)
class AfterSync:
    run: Callable[[Work, dict[str, Any]], None]


def after_sync(function: Function) -> Function:
    """Call `function(work, data)` at the end of each sync of a WordPress, with the `data` that was reported."""
    return declare(function, function, AfterSync(function))


def start_sync(ctx: Context, targets: Sequence[Environment]) -> Job:
    return start_job(ctx, sync_environment, None, targets)


@operation("sync-data", lane=Lane.COMMAND, locks=["syncing"], repeatable=True)
def sync_environment(work: Work, _: None) -> None:
    collected_at = now()
    try:
        data = collect(work.connection, work.installation.part(checksum_lists))
    except Cancelled:
        raise
    except SiteError as error:
        # A place that never held WordPress is a plain site. One that did has lost it, which is a failure.
        if work.environment.core or not isinstance(error, WordPressNotFound):
            _mark_stale(work, str(error))
            raise
        data = {"token": "basic"}
    signal = data.pop("session_signal", None)
    work.report("sync-data", {**data, "collected_at": collected_at})
    work.say(what_was_found(data))
    if cause := data.get("details", {}).get(SESSIONS_ERROR):
        work.say(f"The takeover check could not run: {cause}")
    if signal:
        try:
            work.report("session-snapshot", {**signal, "collected_at": collected_at})
        except Problem as refusal:
            work.say(f"No session snapshot was stored. {refusal}")
    for step in work.installation.declared.all(AfterSync) if "plugins" in data else ():
        step.run(work, data)


def what_was_found(data: dict[str, Any]) -> str:
    if "plugins" not in data:
        return "WordPress not found"
    found = {kind: len(data.get(f"{kind}s", ())) for kind in ("plugin", "theme", "user")}
    counts = ", ".join(f"{count} {kind}{'s' * (count != 1)}" for kind, count in found.items())
    php = data["details"].get("php_version", "?")
    return f"WordPress {data.get('core', '?')} on PHP {php} at {data.get('home_url', '?')}: {counts}."


def _mark_stale(work: Work, reason: str) -> None:
    with work.writing() as ctx:
        if environment := ctx.db.get(Environment, work.environment.environment_id):
            site, last_updated = environment.site, environment.site.updated_at
            merge_details(ctx, site, {"connection_errors": f"{environment.environment}: {reason}"})
            site.updated_at = last_updated  # A failure must not make an outdated site look fresh.
            flag_modified(site, "updated_at")
            environment.sync_error = reason


@condition("unreachable", "Unreachable over SSH", Urgency.MEDIUM)
def unreachable_sites(ctx: Context, environment_id: int | None) -> Iterator[Finding]:
    """Any job may be the one that meets a new host key, long before the next sync fails."""
    new_key = (Environment.offered_host_key != "", "The server shows another host key")
    why = case(new_key, else_=Environment.sync_error).label("why")
    cut_off = looked_at(environment_id, why, Environment.synced_at, Environment.address).where(why != "")
    return (found_at(row, row.why, at=row.synced_at, group=row.address) for row in ctx.db.execute(cut_off))

from collections.abc import Collection

from sqlalchemy import true

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import Forbidden, NotFound
from siteops_core.base.web.endpoints import Lookup, endpoint, finder
from siteops_core.sites.models import Site
from siteops_core.sites.timeline.editing import change_entry, reaches_all, require_sites, write_entry
from siteops_core.sites.timeline.entries import read_entries, timeline_of, timelines
from siteops_core.sites.timeline.models import ProcessLog
from siteops_core.sites.timeline.replies import Entry
from siteops_core.sites.timeline.schemas import EntryChange, NewEntry


@finder("process_log_id")
def find_entry(ctx: Context, lookup: Lookup) -> ProcessLog:
    log = ctx.db.get(ProcessLog, lookup.id)
    if log is None:
        raise NotFound("There is no such entry.")
    if _is_own(ctx, log) or (log.public and log.sites and reaches_all(ctx, _site_ids(log))):
        return log
    raise Forbidden("You have no access to this entry.")


@endpoint("GET", "/sites/{site_id}/timeline", needs=Right.SITES)
def get_timeline(ctx: Context, site: Site) -> list[Entry]:
    """What was done to a site, newest first."""
    return timeline_of(ctx, [site.site_id])


@endpoint("GET", "/process-logs", needs=Right.STAFF)
def list_process_logs(ctx: Context) -> list[Entry]:
    """Every timeline entry, newest first."""
    return read_entries(ctx, true())


@endpoint("POST", "/process-logs", needs=Right.SITES)
def create_process_log(ctx: Context, body: NewEntry) -> dict[int, list[Entry]]:
    """Add an entry to the timelines of sites. The reply holds each one's timeline."""
    return timelines(ctx, _site_ids(write_entry(ctx, body)))


@endpoint("GET", "/process-logs/{process_log_id}", needs=Right.SITES)
def get_process_log(ctx: Context, log: ProcessLog) -> Entry:
    """One entry, for its author or for someone who reaches all of its sites."""
    for entry in read_entries(ctx, ProcessLog.process_log_id == log.process_log_id):
        return entry
    raise NotFound("The entry has just been deleted.")


@endpoint("POST", "/process-logs/{process_log_id}", needs=Right.SITES)
def update_process_log(ctx: Context, log: ProcessLog, body: EntryChange) -> dict[int, list[Entry]]:
    """Change one's own entry. The reply holds the timeline of each of its sites."""
    _require_own(ctx, log)
    change_entry(ctx, ctx.locked(log), body)
    return timelines(ctx, _site_ids(log))


@endpoint("DELETE", "/process-logs/{process_log_id}", needs=Right.SITES)
def delete_process_log(ctx: Context, log: ProcessLog) -> dict[int, list[Entry]]:
    """Delete one's own entry. The reply holds the timeline of each of its sites."""
    _require_own(ctx, log)
    site_ids = _site_ids(log)
    ctx.db.delete(log)
    return timelines(ctx, site_ids)


def _site_ids(log: ProcessLog) -> Collection[int]:
    return [each.site_id for each in log.sites]


def _is_own(ctx: Context, log: ProcessLog) -> bool:
    return ctx.caller.is_admin or log.user_id == ctx.caller.user_id


def _require_own(ctx: Context, log: ProcessLog) -> None:
    if not _is_own(ctx, log):
        raise Forbidden("Only its author or an administrator may change an entry.")
    require_sites(ctx, _site_ids(log))

"""Entries that people write."""

from collections.abc import Collection, Sequence

from sqlalchemy import func, select

from siteops_core.base.context import Context
from siteops_core.base.errors import Forbidden, Invalid
from siteops_core.base.markdown import as_html
from siteops_core.sites.access import reachable
from siteops_core.sites.models import Site
from siteops_core.sites.timeline.entries import add_entry
from siteops_core.sites.timeline.models import LoggedFile, LoggedSite, Process, ProcessLog
from siteops_core.sites.timeline.schemas import EntryChange, FileChange, NewEntry


def write_entry(ctx: Context, new: NewEntry) -> ProcessLog:
    site_ids = set(new.site_ids)
    if not (site_ids or ctx.caller.has_all_sites):
        raise Forbidden("Only an administrator may write an entry that is on no site.")
    require_sites(ctx, site_ids)
    if not (new.description.strip() or new.process_id or new.files):
        raise Invalid("description", "must not be empty")
    process = _process(ctx, new.process_id)
    log = add_entry(ctx, site_ids, new.description, is_markdown=True)
    log.process, log.files = process, _files(new.files, site_ids)
    return log


def change_entry(ctx: Context, log: ProcessLog, change: EntryChange) -> None:
    sent, site_ids = change.sent(), {each.site_id for each in change.websites}
    if not site_ids:
        raise Invalid("websites", "must name at least one site", code="missing_sites")
    require_sites(ctx, site_ids)
    kept = {each.site_id: each for each in log.sites}
    log.sites = [kept.get(site_id) or LoggedSite(site_id=site_id) for site_id in site_ids]
    if "files" in sent:
        log.files = _files(change.files, site_ids)
    if "process_id" in sent:
        log.process = _process(ctx, change.process_id)
    if "description_raw" in sent:
        log.description, log.description_html = change.description_raw, as_html(change.description_raw)
    if "public" in sent:
        log.public = change.public
    log.status = change.status or log.status
    log.created_at = change.created_at_raw or log.created_at


def reaches_all(ctx: Context, site_ids: Collection[int]) -> bool:
    counted = select(func.count()).where(Site.site_id.in_(site_ids))
    return ctx.db.scalar(counted if ctx.caller.has_all_sites else counted.where(reachable(ctx.caller))) == len(site_ids)


def require_sites(ctx: Context, site_ids: Collection[int]) -> None:
    if not reaches_all(ctx, site_ids):
        raise Forbidden("One of the entry's sites does not exist, or you have no access to it.")


def _process(ctx: Context, process_id: int | None) -> Process | None:
    process = ctx.db.get(Process, process_id or 0)
    if process_id and process is None:
        raise Invalid("process_id", f"there is no process {process_id}")
    return process


def _files(changes: Sequence[FileChange], site_ids: set[int]) -> list[LoggedFile]:
    if any(each.site_id and each.site_id not in site_ids for each in changes):
        raise Invalid("files", "a file's site_id must be one of the entry's sites")
    only_site = next(iter(site_ids)) if len(site_ids) == 1 else None
    return [
        LoggedFile(
            site_id=each.site_id or only_site,
            file_path=each.file_path,
            change_type=each.change_type or "modified",
            hunks=[hunk.model_dump() for hunk in each.hunks],
            lines_added=each.lines_added or sum(len(hunk.added) for hunk in each.hunks),
            lines_removed=each.lines_removed or sum(len(hunk.removed) for hunk in each.hunks),
        )
        for each in changes
    ]

"""Adding to timelines and reading them, for every feature."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime

from sqlalchemy import ColumnElement, select, true
from sqlalchemy.orm import joinedload

from siteops_core.base.caller import Caller
from siteops_core.base.context import Context
from siteops_core.base.markdown import as_html, as_markdown
from siteops_core.base.paging import on_page
from siteops_core.organization.users.identity import avatar_url
from siteops_core.organization.users.models import User
from siteops_core.sites.access import reachable
from siteops_core.sites.models import Site
from siteops_core.sites.timeline.models import LoggedFile, LoggedSite, ProcessLog
from siteops_core.sites.timeline.replies import ChangedFile, Entry, Website


def add_entry(ctx: Context, site_ids: Collection[int], text: str, *, is_markdown: bool = False) -> ProcessLog:
    """Add one entry, by the caller, to the timelines of sites that they are known to reach."""
    author = ctx.db.get(User, ctx.caller.user_id or 0)
    markdown = text if is_markdown else as_markdown(text)
    existing = ctx.db.scalars(select(Site.site_id).where(Site.site_id.in_(site_ids)))
    entry = ProcessLog(
        author=author,
        author_name=author.name if author else "System",
        description=markdown,
        description_html=as_html(markdown),
        sites=[LoggedSite(site_id=site_id) for site_id in existing],
    )
    ctx.db.add(entry)
    return entry


def timeline_of(
    ctx: Context,
    site_ids: Collection[int],
    *,
    since: datetime | None = None,
    before: datetime | None = None,
    limit: int | None = None,
    public_only: bool = False,
) -> list[Entry]:
    """Newest first, for sites that the caller is known to reach. What a customer will read passes `public_only`."""
    chosen: ColumnElement[bool] = ProcessLog.process_log_id.in_(
        select(LoggedSite.process_log_id).where(LoggedSite.site_id.in_(site_ids)).correlate(None)
    )
    chosen &= (ProcessLog.public == true()) if public_only else is_shown_to(ctx.caller)
    if since:
        chosen &= ProcessLog.created_at >= since
    if before:
        chosen &= ProcessLog.created_at < before
    return read_entries(ctx, chosen, about=Site.site_id.in_(site_ids) if public_only else None, limit=limit)


def timelines(ctx: Context, site_ids: Collection[int]) -> dict[int, list[Entry]]:
    by_site: dict[int, list[Entry]] = {site_id: [] for site_id in site_ids}
    for entry in timeline_of(ctx, site_ids):
        for website in entry.websites:
            by_site.get(website.site_id, []).append(entry)
    return by_site


def is_shown_to(caller: Caller) -> ColumnElement[bool]:
    return true() if caller.is_operator else ProcessLog.public | (ProcessLog.user_id == (caller.user_id or 0))


def read_entries(
    ctx: Context, chosen: ColumnElement[bool], *, about: ColumnElement[bool] | None = None, limit: int | None = None
) -> list[Entry]:
    """An entry may span customers, so its `websites` and `files` hold only the sites of `about`, or the caller's."""
    if about is None:
        about = true() if ctx.caller.is_admin else reachable(ctx.caller)
    newest = select(ProcessLog).where(chosen).order_by(ProcessLog.created_at.desc(), ProcessLog.process_log_id.desc())
    newest = newest.limit(limit) if limit else on_page(ctx, newest)
    ids = newest.with_only_columns(ProcessLog.process_log_id)
    websites: defaultdict[int, list[Website]] = defaultdict(list)
    sites = select(LoggedSite.process_log_id, Site.site_id, Site.name).join(Site).order_by(Site.name)
    for row in ctx.db.execute(sites.where(LoggedSite.process_log_id.in_(ids), about)):
        websites[row.process_log_id].append(Website.model_validate(row))
    files: defaultdict[int, list[ChangedFile]] = defaultdict(list)
    changed = select(LoggedFile).outerjoin(Site).order_by(LoggedFile.process_log_file_id)
    for file in ctx.db.scalars(changed.where(LoggedFile.process_log_id.in_(ids), LoggedFile.site_id.is_(None) | about)):
        files[file.process_log_id].append(ChangedFile.model_validate(file))
    whole = newest.options(joinedload(ProcessLog.process), joinedload(ProcessLog.author))
    return [_entry(log, websites[log.process_log_id], files[log.process_log_id]) for log in ctx.db.scalars(whole)]


def _entry(log: ProcessLog, websites: list[Website], files: list[ChangedFile]) -> Entry:
    return Entry(
        process_log_id=log.process_log_id,
        process_id=log.process_id or 0,
        name=log.process.name if log.process else "",
        user_id=log.user_id or 0,
        author=log.author.name if log.author else log.author_name,
        author_avatar=avatar_url(log.author.email) if log.author else "",
        description=log.description_html,
        description_raw=log.description,
        public=int(log.public),
        status=log.status,
        created_at=log.created_at,
        created_at_raw=log.created_at,
        updated_at=log.updated_at,
        completed_at=log.completed_at,
        files=files,
        websites=websites,
    )

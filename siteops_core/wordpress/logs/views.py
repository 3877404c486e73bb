import re

from pyramid.response import Response

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import Forbidden, Invalid
from siteops_core.base.file_store import FileStore
from siteops_core.base.schemas import Content
from siteops_core.base.signing import signed_value
from siteops_core.base.web.endpoints import Trait, endpoint
from siteops_core.jobs.results import result_of
from siteops_core.sites.models import Environment
from siteops_core.wordpress.logs import archive
from siteops_core.wordpress.logs.live import list_live_logs, read_live_log
from siteops_core.wordpress.logs.schemas import (
    ArchiveChoice,
    ArchiveExcerpt,
    ArchiveExcerptChoice,
    ArchiveItem,
    ArchiveLink,
    LiveLogs,
    LogChoice,
)

LIVE = "/sites/{site_id}/{environment}/logs"
ARCHIVE = "/site/{site_id}/{environment}/logs-archive"


@endpoint("GET", LIVE, needs=Right.SITES, calls_out=True, refusal="token_invalid")
def list_logs(ctx: Context, environment: Environment) -> LiveLogs:
    """The logs on the server, the last written first."""
    return result_of(ctx, list_live_logs, None, environment)


@endpoint("POST", f"{LIVE}/fetch", needs=Right.SITES, calls_out=True, logged=False, refusal="token_invalid")
def fetch_log(ctx: Context, environment: Environment, body: LogChoice) -> Content:
    """A log's last lines, newest first."""
    if not re.fullmatch(r"[A-Za-z0-9._/-]+", body.file) or ".." in body.file.split("/"):
        raise Invalid("file", "must be a path from the list of logs", code="invalid_file")
    return result_of(ctx, read_live_log, body, environment, statuses={"invalid_file": 400})


@endpoint("GET", ARCHIVE, needs=Right.SITES, refusal="token_invalid")
def list_archived_logs(ctx: Context, environment: Environment) -> list[ArchiveItem]:
    """The archived logs, newest first."""
    return archive.archived_logs(ctx, environment)


@endpoint("GET", f"{ARCHIVE}/download", needs=Right.SITES, refusal="token_invalid", traits=Trait.SECRET)
def link_archived_log(ctx: Context, environment: Environment, query: ArchiveChoice) -> ArchiveLink:
    """A link to an archived log, which works for an hour without signing in."""
    return archive.download_link(ctx, archive.archived_log(ctx, environment, query.file))


@endpoint("GET", f"{ARCHIVE}/view", needs=Right.SITES, calls_out=True, refusal="token_invalid")
def view_archived_log(ctx: Context, environment: Environment, query: ArchiveExcerptChoice) -> ArchiveExcerpt:
    """An archived log's last lines, oldest first."""
    log = archive.archived_log(ctx, environment, query.file)
    ctx.call_out()
    return archive.last_lines(ctx.installation.part(FileStore), log, query.lines)


@endpoint("GET", "/archived-logs/{log_ticket}", needs=Right.PUBLIC, media_type="application/gzip")
def download_archived_log(ctx: Context, log_ticket: str) -> Response:
    """The file behind a link to an archived log."""
    if not (key := signed_value(ctx, archive.LINK_PURPOSE, log_ticket)):
        raise Forbidden("This link is not valid, or has expired. Ask for a new one.", code="token_invalid")
    return ctx.installation.part(FileStore).reply(key, "application/gzip", key.rpartition("/")[2])

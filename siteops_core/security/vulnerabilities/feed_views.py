"""Getting a new feed now, without a shell on the server."""

import base64
import gzip
import zlib
from io import BytesIO
from typing import IO, cast

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import Invalid, Problem
from siteops_core.base.schemas import Input
from siteops_core.base.web.endpoints import endpoint
from siteops_core.jobs.models import Lane
from siteops_core.jobs.operations import operation
from siteops_core.jobs.schemas import Queued
from siteops_core.jobs.starting import start_job
from siteops_core.jobs.work import Failed, Work
from siteops_core.providers.drivers import operator_driver
from siteops_core.sdk import AdvisoryFeed
from siteops_core.sdk.wordfence_format import read_wordfence_feed
from siteops_core.security.vulnerabilities.feeds import FeedState, feed_state
from siteops_core.security.vulnerabilities.importing import download_advisories, import_feed


class FeedUpload(Input):
    feed: str
    """A feed in Wordfence's format, packed with gzip and written in base64."""


@endpoint("POST", "/advisories/fetch", needs=Right.ADMIN)
def fetch_advisories(ctx: Context) -> Queued:
    """Have a worker download the advisories now."""
    operator_driver(ctx, AdvisoryFeed, default="advisories")
    return Queued(token=start_job(ctx, fetch_feed, None, [None]).token)


@operation("fetch-advisories", lane=Lane.COMMAND, locks=(), repeatable=True)
def fetch_feed(work: Work, _: None) -> None:
    if work.installation.settings.offline:
        raise Failed("This installation is set to be offline. Upload a feed instead.")
    try:
        download_advisories(work.installation)
    except Problem as problem:
        raise Failed(problem.message, code=problem.code) from None
    with work.reading() as ctx:
        work.say(str(feed_state(ctx)))


@endpoint("POST", "/advisories/upload", needs=Right.ADMIN, calls_out=True, body_limit=64 * 1024 * 1024)
def upload_advisories(ctx: Context, body: FeedUpload) -> FeedState:
    """Replace the advisories with those in a file. If the file cannot be read in full, nothing changes."""
    ctx.call_out()
    try:
        with gzip.GzipFile(fileobj=BytesIO(base64.b64decode(body.feed, validate=True))) as file:
            if not file.peek(1):
                raise Invalid("feed", "is empty")
            import_feed(ctx.installation, read_wordfence_feed(cast(IO[bytes], file)), source="file")
    except (ValueError, gzip.BadGzipFile, EOFError, zlib.error):
        raise Invalid("feed", "must be packed with gzip and written in base64") from None
    except Problem as problem:
        raise (Invalid("feed", problem.message, code="bad_feed") if problem.code == "bad_feed" else problem) from None
    return feed_state(ctx)

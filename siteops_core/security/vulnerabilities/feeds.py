"""Which feed is in use, and how far it can be trusted."""

from datetime import timedelta
from typing import Literal

from sqlalchemy import select

from siteops_core.base.checks import Lacking, Unwell, check
from siteops_core.base.clock import as_text, now
from siteops_core.base.context import Context
from siteops_core.base.installation import Installation
from siteops_core.base.schemas import Reply, TimeText
from siteops_core.security.vulnerabilities.models import Feed

STALE_AFTER = timedelta(days=2)


class FeedState(Reply):
    status: Literal["current", "stale", "missing"]
    """Unless it is `current`, a site with no threat is not known to be safe."""
    count: int = 0
    source: str = ""
    imported_at: TimeText | None = None
    age_seconds: int | None = None
    last_error: str = ""
    """Why the latest import failed, if none has succeeded since."""

    def __str__(self) -> str:
        if self.imported_at is None:
            return "No feed has been imported."
        hours = (self.age_seconds or 0) // 3600
        return f"The {self.count:,} advisories of {as_text(self.imported_at)} UTC are in use, {hours} hours old."


def feed_in_use(ctx: Context) -> Feed | None:
    return ctx.db.scalar(select(Feed).where(Feed.completed_at.is_not(None)).order_by(Feed.feed_id.desc()).limit(1))


def feed_state(ctx: Context) -> FeedState:
    feed = feed_in_use(ctx)
    failed_since = select(Feed.error).where(Feed.error != "", Feed.feed_id > (feed.feed_id if feed else 0))
    error = ctx.db.scalar(failed_since.order_by(Feed.feed_id.desc()).limit(1)) or ""
    if feed is None or feed.completed_at is None:
        return FeedState(status="missing", last_error=error)
    age = now() - feed.completed_at
    return FeedState(
        status="stale" if error or age > STALE_AFTER else "current",
        count=feed.count,
        source=feed.source,
        imported_at=feed.completed_at,
        age_seconds=int(age.total_seconds()),
        last_error=error,
    )


@check("advisories")
def check_feed(installation: Installation) -> str:
    with installation.reading() as ctx:
        state = feed_state(ctx)
    mend = "Run `siteops tasks run advisories`, or `siteops advisories import FILE`."
    if state.status == "missing" and not state.last_error:
        raise Lacking(f"{state} No site is checked for known flaws. {mend}")
    if state.last_error or state.status == "stale":
        raise Unwell(" ".join(filter(None, [state.last_error, str(state), mend])))
    return str(state)

"""Replaces the advisories with a new feed. It is written in short transactions, and comes into use only when whole."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import islice
from typing import Any

from pydantic_core import to_json
from sqlalchemy import delete, insert, select

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.database import upsert
from siteops_core.base.errors import Problem
from siteops_core.base.installation import Installation
from siteops_core.base.recurring import recurring
from siteops_core.providers.drivers import find_operator_driver
from siteops_core.sdk import Advisory, AdvisoryFeed, ProviderError, VendorUnavailable
from siteops_core.security.vulnerabilities.feeds import feed_in_use, feed_state
from siteops_core.security.vulnerabilities.models import Attribution, Feed, Flaw

BATCH = 1000
ABANDONED_AFTER = timedelta(hours=6)


@dataclass(frozen=True)
class FlawsLearned:
    """Published when more may be known about flaws than before."""


@recurring("advisories", every=timedelta(hours=6))
def download_advisories(installation: Installation) -> None:
    """Download the feed of vulnerabilities, if an advisories provider is set up."""
    if installation.settings.offline:
        return
    with installation.calling_out() as ctx:
        if driver := find_operator_driver(ctx, AdvisoryFeed, default="advisories"):
            ctx.call_out()
            import_feed(installation, driver.advisories(), source=driver.slug)


def import_feed(installation: Installation, advisories: Iterable[Advisory], *, source: str) -> int:
    """Returns how many it holds."""
    _forget_old_feeds(installation)
    with installation.writing() as ctx:
        ctx.db.add(feed := Feed(source=source))
    count, ranges, remaining = 0, 0, iter(advisories)
    try:
        while batch := list(islice(remaining, BATCH)):
            with installation.writing() as ctx:
                _store(ctx, feed, batch)
            count, ranges = count + len(batch), ranges + sum(len(each.ranges) for each in batch)
        if not ranges:
            raise VendorUnavailable("The feed names no affected version." if count else "The feed holds no advisories.")
    except ProviderError as error:
        with installation.writing() as ctx:
            ctx.db.get_one(Feed, feed.feed_id).error = str(error)
            state = feed_state(ctx)
        raise Problem(f"{error} {state}", code="bad_feed", status=502) from None
    with installation.writing() as ctx:
        whole = ctx.db.get_one(Feed, feed.feed_id)
        whole.completed_at, whole.count = now(), count
        ctx.publish(FlawsLearned())
    return count


def _store(ctx: Context, feed: Feed, batch: Sequence[Advisory]) -> None:
    attributions: dict[str, dict[str, Any]] = {}
    flaws = []
    for advisory in batch:
        digest = hashlib.sha256(to_json(advisory.copyrights)).hexdigest()[:32]
        attributions[digest] = {"digest": digest, "copyrights": dict(advisory.copyrights)}
        shared = vars(advisory) | {"feed_id": feed.feed_id, "advisory": advisory.id, "attribution": digest}
        del shared["id"], shared["ranges"], shared["copyrights"]
        flaws += [shared | vars(each) | {"slug": each.slug.lower()} for each in advisory.ranges]
    db = ctx.db.connection()
    db.execute(upsert(ctx.db, Attribution).on_conflict_do_nothing(), list(attributions.values()))
    if flaws:
        db.execute(insert(Flaw), flaws)


def _forget_old_feeds(installation: Installation) -> None:
    """Only at the next import, so that no request loses the feed that it has begun to read."""
    with installation.reading() as ctx:
        in_use = feed_in_use(ctx)
        ended = Feed.completed_at.is_not(None) | (Feed.error != "") | (Feed.started_at < now() - ABANDONED_AFTER)
        old = ctx.db.scalars(select(Feed.feed_id).where(ended, Feed.feed_id != (in_use.feed_id if in_use else 0))).all()
    for feed_id in old:
        with installation.writing() as ctx:
            ctx.db.execute(delete(Feed).where(Feed.feed_id == feed_id))

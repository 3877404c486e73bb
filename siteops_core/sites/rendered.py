"""Keeps each site's part of a reply about the whole fleet, and makes it anew only when the site has changed.

Every request reads from the database which sites it is to hold, with a stamp of each one's rows. So no part can be
stale, and none can reach a caller who may not have it. A part must follow from the rows of the site and its
environments alone.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime, timedelta
from functools import cache
from typing import Any, TypeVar

from sqlalchemy import BigInteger, ColumnElement, Select, bindparam, case, cast, func, select

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.database import plain_rows
from siteops_core.base.installation import Installation
from siteops_core.sites.models import Environment, Site

OUTDATED_AFTER = timedelta(hours=48)
SITES_AT_ONCE = 500
Part = TypeVar("Part")
Render = Callable[[Context, Sequence[int]], Mapping[int, Part]]
BY_NAME = (Site.sort_name, Site.site_id)


def outdated_before() -> datetime:
    return now() - OUTDATED_AFTER


IS_OUTDATED = Site.updated_at < bindparam("outdated_before", callable_=outdated_before)


def stamps(*conditions: ColumnElement[bool], with_flags: bool = True) -> Select[int, int]:
    """A part that shows neither `outdated`, nor the key, nor the customer can do without the flags."""
    return _stamps(with_flags).where(*conditions)


@cache
def _stamps(with_flags: bool) -> Select[int, int]:
    # One that has not changed since the upgrade has revision 0, and must count all the same.
    summed = select(func.sum(Environment.revision + 8))
    of_environments = summed.where(Environment.site_id == Site.site_id).correlate(Site)
    # These change with no UPDATE of ours: the first by the clock, and the others when what they refer to is deleted.
    flags = (IS_OUTDATED, Site.key_id.is_(None), Site.customer_id.is_(None))
    stamp: ColumnElement[int] = Site.revision + cast(func.coalesce(of_environments.scalar_subquery(), 0), BigInteger)
    for place, flag in enumerate(flags if with_flags else ()):
        stamp += case((flag, 1 << place), else_=0)
    return select(Site.site_id, stamp)


def _kept(_: Installation) -> defaultdict[object, dict[int, tuple[int, Any]]]:
    return defaultdict(dict)


def parts(ctx: Context, render: Render[Part], chosen: Select[int, int]) -> list[Part]:
    """`chosen` comes from `stamps`. They are read first, so a part is never older than its stamp."""
    wanted = plain_rows(ctx.db.connection().execute(chosen))
    kept = ctx.installation.part(_kept)[render]
    found: list[Any] = [own[1] if (own := kept.get(site_id)) and own[0] == stamp else None for site_id, stamp in wanted]
    if all(found):
        return found
    missing = [place for place, part in enumerate(found) if part is None]
    for start in range(0, len(missing), SITES_AT_ONCE):
        places = missing[start : start + SITES_AT_ONCE]
        fresh = render(ctx, [wanted[place][0] for place in places])
        for place in places:
            site_id, stamp = wanted[place]
            found[place] = fresh.get(site_id)  # It may just have been erased.
            kept[site_id] = stamp, found[place]
    return [part for part in found if part is not None]

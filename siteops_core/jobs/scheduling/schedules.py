"""Declares work that environments get once in a period."""

import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, case, null

from siteops_core.base.context import Context
from siteops_core.base.declarations import Function, declare
from siteops_core.jobs.operations import AnyOperation, Arguments, Operation
from siteops_core.sites.models import Environment, Site, SiteStatus

HOUR = timedelta(hours=1)
DAY = timedelta(days=1)
WEEK = timedelta(days=7)
GOLDEN_RATIO = 0.6180339887498949

Periods = Mapping[timedelta, ColumnElement[bool]]
"""For each period, the SQL condition on `Environment` and `Site` that selects its environments. The first wins."""


@dataclass(frozen=True)
class Schedule:
    name: str
    operation: AnyOperation
    arguments: Any
    periods: Callable[[Context], Periods]
    changes_sites: bool
    over_ssh: bool

    def period_seconds(self, ctx: Context) -> ColumnElement[Any]:
        """An environment's period in SQL, which is NULL for one that does not get this work."""
        able = Site.status == SiteStatus.ACTIVE
        if self.over_ssh:
            able &= (Environment.address != "") & (Environment.protocol != "ftp")
        choices = [(able & chosen, int(period.total_seconds())) for period, chosen in self.periods(ctx).items()]
        return case(*choices) if choices else null()

    def next_turn(self, environment_id: int, period_seconds: int, after: datetime) -> datetime:
        """Multiples of the golden ratio spread any run of ids evenly, and adding a site moves no other's turn."""
        share = (environment_id * GOLDEN_RATIO + zlib.crc32(self.name.encode()) / 2**32) % 1
        moment = int(after.timestamp())
        since_last_turn = (moment - int(share * period_seconds)) % period_seconds
        return datetime.fromtimestamp(moment - since_last_turn + period_seconds, UTC)


def scheduled(
    name: str, operation: Operation[Arguments, Any], arguments: Arguments, *, changes_sites: bool, over_ssh: bool = True
) -> Callable[[Function], Function]:
    """Declare `function(ctx) -> Periods`, such as `{DAY: Environment.updates_enabled == true()}`.

    Each environment that it selects gets `operation` once in its period, in the background lane, as the system.
    Inactive sites are left out, and so are environments with no SSH login unless `over_ssh` is false. Work that
    `changes_sites` waits while the operator has paused.
    """
    return lambda function: declare(
        function, name, Schedule(name, operation, arguments, function, changes_sites, over_ssh)
    )

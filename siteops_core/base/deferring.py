"""The one way to do something later: a row says when it is due, and a huey task does it under a lease.

Saving a row with a new due time sends the message, after the commit. Whatever is overdue and has neither a message
nor a lease is sent again, which covers a lost message, a dead worker, and rows that were written without the ORM.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

import structlog
from sqlalchemy import ColumnElement, Select, bindparam, event, inspect, literal, select, true, update
from sqlalchemy.orm import InstrumentedAttribute, object_session

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.declarations import declare
from siteops_core.base.installation import Installation
from siteops_core.base.leases import Lease, is_leased
from siteops_core.base.queues import Queues
from siteops_core.base.recurring import chore

log = structlog.get_logger()
QUEUE = "deferred"
PAUSES = (5, 30, 120, 600, 1800, 3600)
Column = InstrumentedAttribute[Any]


def retry_at(failures: int, longest: float = PAUSES[-1]) -> datetime:
    """When to try again, given the failures before this one."""
    return now() + timedelta(seconds=min(PAUSES[min(failures, len(PAUSES) - 1)], longest) * random.uniform(1, 1.2))


@dataclass(eq=False)
class Deferred:
    name: str
    work: Callable[[Lease, Any], object]
    due_at: Column
    by: Column | None
    where: ColumnElement[bool]

    def __call__(self, installation: Installation) -> None:
        """Do here and now what is due, and in nobody else's hands."""
        with installation.reading() as ctx:
            keys = self.unattended(ctx, now())
        for key in keys:
            self.run(installation, key)

    def unattended(self, ctx: Context, due_by: datetime) -> list[Any]:
        return list(ctx.db.connection().scalars(self._unattended, {"due_by": due_by}))

    def is_due(self, ctx: Context, key: object = 0) -> bool:
        return ctx.db.scalar(select(self.due_at).where(self._due(key)).limit(1)) is not None

    def run(self, installation: Installation, key: object) -> None:
        with installation.reading() as ctx:
            if not self.is_due(ctx, key):
                return
        with Lease(installation, self.name, key) as lease:
            with installation.writing() as ctx:
                if not (lease.take(ctx) and self.is_due(ctx, key)):
                    return
            try:
                self.work(lease, key)
            except Exception:
                log.exception("deferred work failed", work=self.name, key=key)
                with installation.writing() as ctx:
                    ctx.db.execute(update(self.due_at.class_).where(self._due(key)).values({self.due_at: retry_at(1)}))
        with installation.reading() as ctx:
            is_more_due = self.is_due(ctx, key)
        if is_more_due:  # Its message may have come while we held the lease.
            installation.part(Queues).get(QUEUE).put(self.name, key)

    def send_when_saved(self, _mapper: object, _connection: object, row: Any) -> None:
        db, due_at = object_session(row), getattr(row, self.due_at.key)
        if due_at and db and (ctx := db.info.get("context")) and inspect(row).attrs[self.due_at.key].history.added:
            key, queues = getattr(row, self.by.key) if self.by else 0, ctx.installation.part(Queues)
            ctx.after_commit(lambda: queues.get(QUEUE).put(self.name, key, at=due_at), once=(self, key, due_at > now()))

    @cached_property
    def _key(self) -> Any:
        return self.by or literal(0)

    @cached_property
    def _unattended(self) -> Select[Any]:
        is_due = (self.due_at <= bindparam("due_by")) & self.where
        return select(self._key).where(is_due, ~is_leased(self.name, self._key)).distinct()

    def _due(self, key: object) -> ColumnElement[bool]:
        is_due: ColumnElement[bool] = (self.due_at <= now()) & self.where & (self._key == key)
        return is_due


def deferred(
    name: str, due_at: Column, *, by: Column | None = None, where: ColumnElement[bool] | None = None
) -> Callable[[Callable[[Lease, Any], object]], Deferred]:
    """Call `function(lease, key)` when rows are due, never twice at a time for one value of the column `by`.

    It must move or clear their due time, or delete them. Without `by`, one call serves the whole table.
    """

    def decorate(function: Callable[[Lease, Any], object]) -> Deferred:
        declared = Deferred(name, function, due_at, by, true() if where is None else where)
        for moment in ("after_insert", "after_update"):
            event.listen(due_at.class_, moment, declared.send_when_saved)
        declare(function, name, declared)
        return declared

    return decorate


def run_deferred(installation: Installation, name: str, key: object) -> None:
    if declared := installation.declared.find(Deferred, name):
        declared.run(installation, key)


@chore(every=timedelta(seconds=2))
def resend_lost_messages(installation: Installation) -> None:
    with installation.reading() as ctx:
        kinds, late = installation.declared.all(Deferred), now() - timedelta(seconds=1)
        overdue = {(each.name, key) for each in kinds for key in each.unattended(ctx, late)}
    if overdue:
        queue = installation.part(Queues).get(QUEUE)
        for message in overdue - queue.waiting():
            queue.put(*message)

"""One writer at a time for a domain. Vendors replace whole record sets, so two at once would lose a value."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from sqlalchemy import delete, update
from sqlalchemy.exc import SQLAlchemyError

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.database import upsert
from siteops_core.base.errors import Conflict
from siteops_core.base.secrets import random_token
from siteops_core.domains.models import DomainLock

LEASE = timedelta(minutes=5)
PATIENCE_SECONDS = 30


@contextmanager
def domain_lock(ctx: Context, name: str) -> Iterator[Callable[[], None]]:
    """Yields a function that extends the lease. Even a failure commits, since what was done at a vendor stays done."""
    holder, deadline = random_token(16), time.monotonic() + PATIENCE_SECONDS
    while not _take(ctx, name, holder):
        if time.monotonic() > deadline:
            raise Conflict(f"Another change to {name} is still running. Try again shortly.", code="domain_busy")
        time.sleep(0.1)
    extended = now()

    def extend() -> None:
        nonlocal extended
        if now() - extended > LEASE / 10:
            extended = now()
            ctx.db.execute(update(DomainLock).filter_by(name=name, holder=holder).values(expires_at=extended + LEASE))

    try:
        yield extend
    except SQLAlchemyError:
        ctx.db.rollback()
        raise
    finally:
        ctx.db.execute(delete(DomainLock).filter_by(name=name, holder=holder))
        ctx.call_out()


def _take(ctx: Context, name: str, holder: str) -> bool:
    lease = {"holder": holder, "expires_at": now() + LEASE}
    insert = upsert(ctx.db, DomainLock).values(name=name, **lease)
    taking = insert.on_conflict_do_update(index_elements=["name"], set_=lease, where=DomainLock.expires_at < now())
    taken = ctx.db.scalar(taking.returning(DomainLock.name))
    ctx.call_out()
    return taken is not None

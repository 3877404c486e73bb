"""One writer at a time for a domain. Vendors replace whole record sets, so two at once would lose a value."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.exc import SQLAlchemyError

from siteops_core.base.context import Context
from siteops_core.base.errors import Conflict
from siteops_core.base.leases import Lease

PATIENCE_SECONDS = 30


@contextmanager
def domain_lock(ctx: Context, name: str) -> Iterator[None]:
    """Even a failure commits, since what was done at a vendor stays done."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    ctx.call_out()
    with Lease(ctx.installation, "domain", name) as lease:
        while not lease.take_now():
            if time.monotonic() > deadline:
                raise Conflict(f"Another change to {name} is still running. Try again shortly.", code="domain_busy")
            time.sleep(0.1)
        try:
            yield
        except SQLAlchemyError:
            ctx.db.rollback()
            raise
        finally:
            ctx.call_out()

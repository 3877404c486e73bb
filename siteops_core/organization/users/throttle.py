"""Limits on guessing. The counts are rows, so they hold across processes and restarts."""

import ipaddress
import math
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import bindparam, case, delete, select, update
from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.database import upsert
from siteops_core.base.errors import Problem
from siteops_core.base.installation import Installation
from siteops_core.base.recurring import recurring
from siteops_core.base.secrets import token_hash
from siteops_core.base.signing import sign
from siteops_core.base.tables import Record


class Attempts(Record):
    __tablename__ = "attempts"

    key: Mapped[str] = mapped_column(primary_key=True)
    count: Mapped[int]
    resets_at: Mapped[datetime] = mapped_column(index=True)


_REACHED_UNTIL = select(Attempts.resets_at).where(
    Attempts.key == bindparam("key"), Attempts.count >= bindparam("most"), Attempts.resets_at > bindparam("now")
)


class Throttled(Problem):
    status = 429
    code = "throttled"

    def __init__(self, until: datetime) -> None:
        seconds = max(1, math.ceil((until - now()).total_seconds()))
        message = f"Too many attempts. Try again in {math.ceil(seconds / 60)} min."
        super().__init__(message, headers={"Retry-After": str(seconds)})


@dataclass(frozen=True)
class Limit:
    """So many attempts at `what` in each period."""

    what: str
    most: int
    period: timedelta = timedelta(minutes=15)

    def refuse_if_reached(self, ctx: Context) -> None:
        if until := ctx.db.connection().scalar(
            _REACHED_UNTIL, {"key": self._key(ctx), "most": self.most, "now": now()}
        ):
            raise Throttled(until)

    def spend(self, ctx: Context) -> None:
        """Count an attempt, or refuse it. Commit before judging it, so that parallel guesses are counted too."""
        self.refuse_if_reached(ctx)
        count, until = self.count(ctx)
        if count > self.most:
            raise Throttled(until)

    def count(self, ctx: Context) -> tuple[int, datetime]:
        first = upsert(ctx.db, Attempts).values(key=self._key(ctx), count=1, resets_at=now() + self.period)
        is_running = Attempts.resets_at > now()
        later = {
            "count": case((is_running, Attempts.count + 1), else_=1),
            "resets_at": case((is_running, Attempts.resets_at), else_=first.excluded.resets_at),
        }
        counted = first.on_conflict_do_update(index_elements=["key"], set_=later)
        count, until = ctx.db.execute(counted.returning(Attempts.count, Attempts.resets_at)).one()
        return count, until

    def refund(self, ctx: Context) -> None:
        this = update(Attempts).where(Attempts.key == self._key(ctx), Attempts.count > 0)
        ctx.db.execute(this.values(count=Attempts.count - 1))

    def _key(self, ctx: Context) -> str:
        """A keyed hash, because people type their password into the field for their name."""
        return token_hash(sign(ctx, "throttle", self.what, until=None))


def network_of(ctx: Context) -> str:
    """The client's address. One IPv6 customer has a whole /64."""
    if not ctx.address:
        return "unknown"
    address = ipaddress.ip_address(ctx.address)
    if isinstance(address, ipaddress.IPv4Address):
        return ctx.address
    return str(address.ipv4_mapped or ipaddress.ip_network((address, 64), strict=False))


@recurring("forget-attempts", every=timedelta(hours=1))
def forget_attempts(installation: Installation) -> None:
    """Drop the counts of failed sign-ins once they have run out."""
    with installation.writing() as ctx:
        ctx.db.execute(delete(Attempts).where(Attempts.resets_at < now()))

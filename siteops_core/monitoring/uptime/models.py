from datetime import date, datetime
from enum import StrEnum

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from siteops_core.base.tables import Record
from siteops_core.sites.models import Environment

_ENVIRONMENT = "environments.environment_id"


class State(StrEnum):
    UP = "up"
    DOWN = "down"
    UNKNOWN = "unknown"


class Monitor(Record):
    """There is one for each environment that is being watched."""

    __tablename__ = "uptime_monitors"

    environment_id: Mapped[int] = mapped_column(ForeignKey(_ENVIRONMENT, ondelete="CASCADE"), primary_key=True)
    due_at: Mapped[datetime] = mapped_column(index=True)
    state: Mapped[State] = mapped_column(default=State.UNKNOWN)
    since: Mapped[datetime | None]
    checked_at: Mapped[datetime | None]
    problem: Mapped[str | None]
    status_code: Mapped[int | None]
    response_ms: Mapped[int | None]
    failures: Mapped[int] = mapped_column(default=0)
    failing_since: Mapped[datetime | None]
    cut_off: Mapped[bool] = mapped_column(default=False)
    """The last check proved nothing, because the worker reached no other site either."""
    certificate_expires_at: Mapped[datetime | None]
    certificate_warning: Mapped[int | None]
    """The fewest of the warning days that the certificate has fallen below."""

    environment: Mapped[Environment] = relationship()


class Outage(Record):
    __tablename__ = "outages"

    outage_id: Mapped[int] = mapped_column(primary_key=True)
    environment_id: Mapped[int] = mapped_column(ForeignKey(_ENVIRONMENT, ondelete="CASCADE"), index=True)
    started_at: Mapped[datetime]
    ended_at: Mapped[datetime | None]
    problem: Mapped[str]

    environment: Mapped[Environment] = relationship()


class UptimeDay(Record):
    """Sums, since a row for each check would be millions a day in a large fleet."""

    __tablename__ = "uptime_days"

    environment_id: Mapped[int] = mapped_column(ForeignKey(_ENVIRONMENT, ondelete="CASCADE"), primary_key=True)
    day: Mapped[date] = mapped_column(primary_key=True)
    checks: Mapped[int]
    good_checks: Mapped[int]
    response_ms: Mapped[int]
    """Of the good checks together."""
    watched_ms: Mapped[int]
    down_ms: Mapped[int]


class Delivery(StrEnum):
    PENDING = "pending"
    RECEIVED = "received"
    FAILED = "failed"
    MISSING = "missing"
    UNKNOWN = "unknown"


class EmailCheck(Record):
    """An environment's latest."""

    __tablename__ = "email_checks"

    environment_id: Mapped[int] = mapped_column(
        ForeignKey("environments.environment_id", ondelete="CASCADE"), primary_key=True
    )
    token_hash: Mapped[str]
    status: Mapped[Delivery]
    error: Mapped[str] = mapped_column(default="")
    sent_at: Mapped[datetime]
    received_at: Mapped[datetime | None]

    environment: Mapped[Environment] = relationship()

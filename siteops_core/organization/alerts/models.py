from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import JSON, Index
from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.base.clock import now
from siteops_core.base.tables import Record


class Urgency(StrEnum):
    CRITICAL = "critical"
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"

    def reaches(self, least: "Urgency") -> bool:
        return list(Urgency).index(self) <= list(Urgency).index(least)


class State(StrEnum):
    RAISED = "raised"
    ACKNOWLEDGED = "acknowledged"
    SNOOZED = "snoozed"
    CLEARED = "cleared"


class Alert(Record):
    """Its ids have no foreign keys, because a cleared alert outlives what it was about."""

    __tablename__ = "alerts"
    __table_args__ = (Index(None, "kind", "cleared_at"),)

    alert_id: Mapped[int] = mapped_column(primary_key=True)
    kind: Mapped[str]
    key: Mapped[str]
    severity: Mapped[Urgency]
    name: Mapped[str]
    summary: Mapped[str]
    evidence: Mapped[list[str]]
    site_id: Mapped[int | None]
    environment_id: Mapped[int | None] = mapped_column(index=True)
    environment: Mapped[str | None]
    links: Mapped[dict[str, Any]]
    """The id of its domain, account, rollout or incident."""
    at: Mapped[datetime | None]
    group: Mapped[str]

    raised_at: Mapped[datetime] = mapped_column(default=now)
    cleared_at: Mapped[datetime | None]
    acknowledged_by: Mapped[str | None]
    snoozed_until: Mapped[datetime | None]

    marks: Mapped[list[str]]
    unmailed: Mapped[list[str] | None] = mapped_column(JSON(none_as_null=True))
    mailed_at: Mapped[datetime | None]
    held_until: Mapped[datetime | None]
    announce_at: Mapped[datetime | None] = mapped_column(index=True)
    was_announced: Mapped[bool] = mapped_column(default=False)

    @property
    def label(self) -> str:
        return f"{self.name} ({self.environment})" if self.environment else self.name

    @property
    def state(self) -> State:
        if self.cleared_at:
            return State.CLEARED
        if self.snoozed_until and self.snoozed_until > now():
            return State.SNOOZED
        return State.ACKNOWLEDGED if self.acknowledged_by else State.RAISED

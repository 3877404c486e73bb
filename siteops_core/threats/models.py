from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.base.tables import Record, Timestamped
from siteops_core.census.terms import BuildType


class Progress(StrEnum):
    NEW = "new"
    INVESTIGATING = "investigating"
    REPORTED = "reported"
    RESOLVED = "resolved"


class Tracking(Timestamped, Record):
    __tablename__ = "threat_tracking"
    __table_args__ = (UniqueConstraint("slug", "type", "version"),)

    tracking_id: Mapped[int] = mapped_column(primary_key=True)
    type: Mapped[BuildType]
    slug: Mapped[str]
    version: Mapped[str]
    status: Mapped[Progress]
    notes: Mapped[list[Any]] = mapped_column(default=list)
    resolved_at: Mapped[datetime | None]


class Exposure(Record):
    """The flaws of an environment that the operator has been told of, and that it still has."""

    __tablename__ = "exposures"

    environment_id: Mapped[int] = mapped_column(
        ForeignKey("environments.environment_id", ondelete="CASCADE"), primary_key=True, autoincrement=False
    )
    flaws: Mapped[list[str]]

from datetime import datetime

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.base.tables import Record


class Turn(Record):
    """Where one environment stands in one schedule."""

    __tablename__ = "schedule_turns"
    __table_args__ = (Index(None, "schedule", "due_at"),)

    environment_id: Mapped[int] = mapped_column(
        ForeignKey("environments.environment_id", ondelete="CASCADE"), primary_key=True
    )
    schedule: Mapped[str] = mapped_column(primary_key=True)
    period_seconds: Mapped[int | None]
    """None while the schedule does not select the environment, as is `due_at`."""
    due_at: Mapped[datetime | None]
    owed_since: Mapped[datetime | None]
    """The first due time after the last success."""
    job_id: Mapped[int | None] = mapped_column(ForeignKey("jobs.job_id", ondelete="SET NULL"), index=True)
    """Set while the work is queued or running."""
    started_at: Mapped[datetime | None]
    succeeded_at: Mapped[datetime | None]
    error: Mapped[str] = mapped_column(default="")

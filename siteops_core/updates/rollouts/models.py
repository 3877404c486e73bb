from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from siteops_core.base.tables import EncryptedText, Record, Timestamped
from siteops_core.sites.models import Environment
from siteops_core.updates.models import Update
from siteops_core.updates.schemas import Release
from siteops_core.wordpress.components import ComponentType

NO_WAVE = 0
MOST_MISSED_CHECKS = 3


class Status(StrEnum):
    PLANNED = "planned"
    RUNNING = "running"
    PAUSED = "paused"
    HALTED = "halted"
    COMPLETED = "completed"
    NOTHING_UPDATED = "nothing_updated"
    CANCELLED = "cancelled"


class Origin(StrEnum):
    PERSON = "person"
    """Someone named the version or the package."""
    OFFERS = "offers"
    """Someone applied a pending update."""
    SCHEDULE = "schedule"


class TargetStatus(StrEnum):
    PENDING = "pending"
    UPDATED = "updated"
    ROLLED_BACK = "rolled_back"
    FAILED = "failed"
    SKIPPED = "skipped"


class Rollout(Timestamped, Record):
    """Whoever changes it or its targets locks it first."""

    __tablename__ = "rollouts"
    __table_args__ = (Index(None, "slug", "version"),)

    rollout_id: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int | None] = mapped_column(index=True)
    """None for the system. As with a job it has no foreign key, so a deleted user's never becomes the system's."""
    sites_limit: Mapped[dict[str, Any] | None]
    """The sites that their password was limited to."""
    type: Mapped[ComponentType]
    slug: Mapped[str]
    version: Mapped[str | None]
    """None until the package has been read."""
    package_url: Mapped[str] = mapped_column(EncryptedText)
    """It may hold a licence key."""
    origin: Mapped[Origin] = mapped_column(default=Origin.PERSON)
    include_switched_off: Mapped[bool] = mapped_column(default=False)
    soak_seconds: Mapped[int]
    max_failures: Mapped[int]
    status: Mapped[Status] = mapped_column(default=Status.PLANNED)
    wave: Mapped[int] = mapped_column(default=1)
    soak_until: Mapped[datetime | None]
    failures: Mapped[int] = mapped_column(default=0)
    """Since it was started, or last resumed from a halt."""
    reverting: Mapped[bool] = mapped_column(default=False)
    due_at: Mapped[datetime | None] = mapped_column(index=True)
    """When a worker should next look at it."""

    @property
    def release(self) -> Release:
        url = self.package_url or None
        return Release.model_construct(type=self.type, slug=self.slug, version=self.version, package_url=url)

    @property
    def name(self) -> str:
        return f"{self.release.name} {self.version or ''}".rstrip()


class Target(Record):
    __tablename__ = "rollout_targets"
    __table_args__ = (UniqueConstraint("rollout_id", "environment_id"),)

    target_id: Mapped[int] = mapped_column(primary_key=True)
    rollout_id: Mapped[int] = mapped_column(ForeignKey("rollouts.rollout_id", ondelete="CASCADE"))
    environment_id: Mapped[int] = mapped_column(
        ForeignKey("environments.environment_id", ondelete="CASCADE"), index=True
    )
    wave: Mapped[int]
    status: Mapped[TargetStatus]
    reason: Mapped[str] = mapped_column(default="")
    job_id: Mapped[int | None]
    """Set while a task for it is queued or running."""
    update_id: Mapped[int | None] = mapped_column(ForeignKey("updates.update_id", ondelete="SET NULL"), index=True)
    is_done: Mapped[bool] = mapped_column(default=False)
    """It has had its check after the soak or, while the rollout is reverting, its turn at that."""
    missed_checks: Mapped[int] = mapped_column(default=0)
    """How often the check after the soak could not be made."""
    ended_at: Mapped[datetime | None]
    """When its last task ended."""

    environment: Mapped[Environment] = relationship()
    update: Mapped[Update | None] = relationship()

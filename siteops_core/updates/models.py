from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column, relationship

from siteops_core.base.clock import now
from siteops_core.base.tables import Record
from siteops_core.wordpress.components import ComponentType


class Outcome(StrEnum):
    STARTED = "started"
    UPDATED = "updated"
    ROLLED_BACK = "rolled_back"
    FAILED = "failed"
    SKIPPED = "skipped"


class CorePolicy(StrEnum):
    ALL = "all"
    MINOR = "minor"
    NONE = "none"


class UpdateRules(Record):
    """An environment's settings beyond those in its own row."""

    __tablename__ = "update_rules"

    environment_id: Mapped[int] = mapped_column(
        ForeignKey("environments.environment_id", ondelete="CASCADE"), primary_key=True
    )
    core: Mapped[CorePolicy]
    window: Mapped[dict[str, Any] | None]
    wait_days: Mapped[int | None]
    approve_major: Mapped[bool | None]
    page_texts: Mapped[list[Any] | None]


class Policy(Record):
    """For an account, for a label, or with neither for the installation. It says nothing of what is None."""

    __tablename__ = "update_policies"

    update_policy_id: Mapped[int] = mapped_column(primary_key=True)
    account_id: Mapped[int | None] = mapped_column(ForeignKey("accounts.account_id", ondelete="CASCADE"), index=True)
    label: Mapped[str]
    wait_days: Mapped[int | None]
    approve_major: Mapped[bool | None]
    window: Mapped[dict[str, Any] | None]


class Survey(Record):
    """When an environment was last asked what it is offered."""

    __tablename__ = "update_surveys"

    environment_id: Mapped[int] = mapped_column(
        ForeignKey("environments.environment_id", ondelete="CASCADE"), primary_key=True
    )
    asked_at: Mapped[datetime]
    error: Mapped[str]
    """Why its offers may be incomplete."""
    plan_at: Mapped[datetime | None] = mapped_column(index=True)
    """Set when the schedule has asked, until rollouts have been planned from the answers."""


_BY_RELEASE = ("slug", "type", "version", "installed", "obstacle")


class Offer(Record):
    """A newer version that an environment's own updaters offer."""

    __tablename__ = "update_offers"
    __table_args__ = (
        # The fleet's list reads this index alone.
        Index("ix_update_offers_release", *_BY_RELEASE, "environment_id", "title", "seen_at"),
    )

    offer_id: Mapped[int] = mapped_column(primary_key=True)
    environment_id: Mapped[int] = mapped_column(
        ForeignKey("environments.environment_id", ondelete="CASCADE"), index=True
    )
    type: Mapped[ComponentType]
    slug: Mapped[str]
    version: Mapped[str]
    installed: Mapped[str]
    obstacle: Mapped[str]
    """Why it cannot be installed here, if it cannot."""
    title: Mapped[str]
    seen_at: Mapped[datetime]
    """When the first site was offered this release."""


class Neglect(StrEnum):
    CLOSED = "closed"
    ABANDONED = "abandoned"


class Neglected(Record):
    """A plugin or theme that can expect no more updates from the directory."""

    __tablename__ = "neglected_components"

    type: Mapped[ComponentType] = mapped_column(primary_key=True)
    slug: Mapped[str] = mapped_column(primary_key=True)
    state: Mapped[Neglect]


class UpdateLog(Record):
    """One task's updates on one environment, between two quicksaves."""

    __tablename__ = "update_logs"

    update_log_id: Mapped[int] = mapped_column(primary_key=True)
    environment_id: Mapped[int] = mapped_column(
        ForeignKey("environments.environment_id", ondelete="CASCADE"), index=True
    )
    task_id: Mapped[int] = mapped_column(unique=True)
    hash_before: Mapped[str]
    hash_after: Mapped[str]
    core: Mapped[str]
    core_previous: Mapped[str]
    plugin_count: Mapped[int]
    theme_count: Mapped[int]
    status: Mapped[str] = mapped_column(default="")
    started_at: Mapped[datetime] = mapped_column(default=now)
    finished_at: Mapped[datetime | None]

    updates: Mapped[list["Update"]] = relationship(back_populates="log", order_by="Update.update_id")


class Update(Record):
    """It is written before the site is touched, so that a task which starts again knows what to put back."""

    __tablename__ = "updates"
    __table_args__ = (Index(None, "slug", "version"),)

    update_id: Mapped[int] = mapped_column(primary_key=True)
    update_log_id: Mapped[int] = mapped_column(ForeignKey("update_logs.update_log_id", ondelete="CASCADE"), index=True)
    type: Mapped[ComponentType]
    slug: Mapped[str]
    file: Mapped[str]
    """A plugin's main file, from the plugins folder."""
    version_before: Mapped[str]
    version: Mapped[str]
    status: Mapped[Outcome] = mapped_column(default=Outcome.STARTED)
    reason: Mapped[str] = mapped_column(default="")
    was_interrupted: Mapped[bool] = mapped_column(default=False)
    database_changed: Mapped[bool] = mapped_column(default=False)
    backup_id: Mapped[str | None]
    health_before: Mapped[dict[str, Any]]
    notes: Mapped[str] = mapped_column(default="")
    """What could not be checked."""
    errors_logged: Mapped[list[str] | None]
    """What it left in the error log before it was put back, for which no other update is to blame."""
    task_id: Mapped[int | None]
    """The last task that worked on it."""
    rescue_at: Mapped[datetime | None] = mapped_column(index=True)
    rescue_tries: Mapped[int] = mapped_column(default=0)

    log: Mapped[UpdateLog] = relationship(back_populates="updates")

    @property
    def is_to_blame(self) -> bool:
        """It was judged and found bad, whether or not it has been put back yet."""
        return bool(self.reason) and not self.was_interrupted and self.status not in (Outcome.UPDATED, Outcome.SKIPPED)


class Hold(Record):
    """A version that no update installs."""

    __tablename__ = "update_holds"
    __table_args__ = (Index(None, "slug", "type"),)

    hold_id: Mapped[int] = mapped_column(primary_key=True)
    account_id: Mapped[int | None] = mapped_column(ForeignKey("accounts.account_id", ondelete="CASCADE"), index=True)
    """None for the whole fleet."""
    type: Mapped[ComponentType]
    slug: Mapped[str]
    version: Mapped[str]
    reason: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)

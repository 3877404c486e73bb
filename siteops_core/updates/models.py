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
    window_used_at: Mapped[datetime | None]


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

    log: Mapped[UpdateLog] = relationship(back_populates="updates")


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

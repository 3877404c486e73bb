from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.base.clock import now
from siteops_core.base.tables import Record


class ArchivedLog(Record):
    """It has no foreign key, so that the file of an erased environment is still found and purged."""

    __tablename__ = "archived_logs"

    environment_id: Mapped[int] = mapped_column(primary_key=True)
    type: Mapped[str] = mapped_column(primary_key=True)
    epoch: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    size: Mapped[int]
    created_at: Mapped[datetime] = mapped_column(default=now, index=True)

    @property
    def key(self) -> str:
        return f"logs/{self.environment_id}/{self.name}"


class LogBookmarks(Record):
    """How far each of an environment's logs has been archived."""

    __tablename__ = "log_bookmarks"

    environment_id: Mapped[int] = mapped_column(
        ForeignKey("environments.environment_id", ondelete="CASCADE"), primary_key=True, autoincrement=False
    )
    bookmarks: Mapped[dict[str, Any]]

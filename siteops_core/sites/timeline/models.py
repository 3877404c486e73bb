from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from siteops_core.base.clock import now
from siteops_core.base.tables import Record, Timestamped
from siteops_core.organization.users.models import User


class Process(Timestamped, Record):
    """A procedure in the operator's handbook."""

    __tablename__ = "processes"

    process_id: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.user_id", ondelete="SET NULL"))
    name: Mapped[str]
    description: Mapped[str]
    time_estimate: Mapped[str]
    repeat_interval: Mapped[str]
    repeat_quantity: Mapped[str]
    roles: Mapped[str]


class ProcessLog(Record):
    """An entry in the timelines of any number of sites."""

    __tablename__ = "process_logs"

    process_log_id: Mapped[int] = mapped_column(primary_key=True)
    process_id: Mapped[int | None] = mapped_column(ForeignKey("processes.process_id", ondelete="SET NULL"))
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.user_id", ondelete="SET NULL"), index=True)
    author_name: Mapped[str]
    """As it was then, for when the user is gone."""
    description: Mapped[str]
    """Markdown."""
    description_html: Mapped[str]
    public: Mapped[bool] = mapped_column(default=True)
    status: Mapped[str] = mapped_column(default="completed")
    created_at: Mapped[datetime] = mapped_column(default=now, index=True)
    updated_at: Mapped[datetime] = mapped_column(default=now, onupdate=now)
    completed_at: Mapped[datetime | None] = mapped_column(default=now)

    process: Mapped[Process | None] = relationship()
    author: Mapped[User | None] = relationship()
    sites: Mapped[list["LoggedSite"]] = relationship(cascade="all, delete-orphan")
    files: Mapped[list["LoggedFile"]] = relationship(cascade="all, delete-orphan")


class LoggedSite(Record):
    __tablename__ = "process_log_sites"

    process_log_id: Mapped[int] = mapped_column(
        ForeignKey("process_logs.process_log_id", ondelete="CASCADE"), primary_key=True
    )
    site_id: Mapped[int] = mapped_column(ForeignKey("sites.site_id", ondelete="CASCADE"), primary_key=True, index=True)


class LoggedFile(Record):
    __tablename__ = "process_log_files"

    process_log_file_id: Mapped[int] = mapped_column(primary_key=True)
    process_log_id: Mapped[int] = mapped_column(
        ForeignKey("process_logs.process_log_id", ondelete="CASCADE"), index=True
    )
    site_id: Mapped[int | None] = mapped_column(ForeignKey("sites.site_id", ondelete="CASCADE"), index=True)
    file_path: Mapped[str]
    change_type: Mapped[str]
    hunks: Mapped[list[Any]]
    lines_added: Mapped[int]
    lines_removed: Mapped[int]
    created_at: Mapped[datetime] = mapped_column(default=now)

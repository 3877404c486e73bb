from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.base.clock import now
from siteops_core.base.tables import Record


class Quicksave(Record):
    """A commit, and what the service needs to tell of it without asking a worker."""

    __tablename__ = "quicksaves"
    __table_args__ = (UniqueConstraint("environment_id", "hash"),)

    quicksave_id: Mapped[int] = mapped_column(primary_key=True)
    environment_id: Mapped[int] = mapped_column(ForeignKey("environments.environment_id", ondelete="CASCADE"))
    hash: Mapped[str]
    previous_hash: Mapped[str | None]
    core: Mapped[str]
    core_previous: Mapped[str]
    plugin_count: Mapped[int]
    theme_count: Mapped[int]
    status: Mapped[str]
    """git's summary of the difference from the previous one."""
    created_at: Mapped[datetime] = mapped_column(default=now)
    folders: Mapped[dict[str, Any]]
    """Where each top folder lay on the server, for when the site is too broken to say."""
    plugins: Mapped[list[Any]]
    themes: Mapped[list[Any]]


class SandboxToken(Record):
    __tablename__ = "sandbox_tokens"

    token_hash: Mapped[str] = mapped_column(primary_key=True)
    quicksave_id: Mapped[int] = mapped_column(ForeignKey("quicksaves.quicksave_id", ondelete="CASCADE"), index=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.user_id", ondelete="CASCADE"), index=True)
    include_database: Mapped[bool]
    expires_at: Mapped[datetime]

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column, relationship

from siteops_core.base.tables import EncryptedText, Record, Timestamped
from siteops_core.organization.users.models import User
from siteops_core.sites.models import Environment


class Recipe(Timestamped, Record):
    """Its code is encrypted, as a script's is, because licence keys end up in it."""

    __tablename__ = "recipes"

    recipe_id: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.user_id", ondelete="SET NULL"), index=True)
    title: Mapped[str]
    content: Mapped[str] = mapped_column(EncryptedText)
    public: Mapped[bool] = mapped_column(default=False)


class ScriptStatus(StrEnum):
    SCHEDULED = "scheduled"
    DONE = "done"
    REFUSED = "refused"


class ScheduledScript(Timestamped, Record):
    __tablename__ = "scheduled_scripts"
    __table_args__ = (Index(None, "status", "run_at"),)

    script_id: Mapped[int] = mapped_column(primary_key=True)
    environment_id: Mapped[int] = mapped_column(
        ForeignKey("environments.environment_id", ondelete="CASCADE"), index=True
    )
    user_id: Mapped[int] = mapped_column(ForeignKey("users.user_id", ondelete="CASCADE"), index=True)
    """Who last saved it, and so whose access it runs with."""
    sites_limit: Mapped[dict[str, Any] | None]
    """The sites that their password was limited to."""
    code: Mapped[str] = mapped_column(EncryptedText)
    run_at: Mapped[datetime]
    status: Mapped[ScriptStatus] = mapped_column(default=ScriptStatus.SCHEDULED)

    environment: Mapped[Environment] = relationship()
    author: Mapped[User] = relationship()

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.base.tables import Record, Timestamped


class Status(StrEnum):
    STARTED = "started"
    """The vendor is at work on `provider_key`."""
    WAITING = "waiting"
    """The first of `steps` is next."""
    DONE = "done"
    FAILED = "failed"


UNFINISHED = (Status.STARTED, Status.WAITING)


class ProviderAction(Timestamped, Record):
    """A chain of slow steps at a hosting provider."""

    __tablename__ = "provider_actions"

    provider_action_id: Mapped[int] = mapped_column(primary_key=True)
    provider: Mapped[str]
    provider_id: Mapped[int | None] = mapped_column(ForeignKey("providers.provider_id", ondelete="CASCADE"))
    """None for the operator's own connection."""
    user_id: Mapped[int] = mapped_column(index=True)
    site_id: Mapped[int | None] = mapped_column(ForeignKey("sites.site_id", ondelete="SET NULL"))
    command: Mapped[str]
    name: Mapped[str]
    plan: Mapped[dict[str, Any]]
    occupies: Mapped[str | None] = mapped_column(unique=True)
    """What no other action may change until this one ends."""

    status: Mapped[Status] = mapped_column(default=Status.WAITING)
    step: Mapped[str] = mapped_column(default="")
    """The one last begun."""
    steps: Mapped[list[str]]
    provider_key: Mapped[str] = mapped_column(default="")
    maybe_sent: Mapped[bool] = mapped_column(default=False)
    """Set before a call that changes something, and cleared once its outcome is known."""
    misses: Mapped[int] = mapped_column(default=0)
    message: Mapped[str] = mapped_column(default="")

    due_at: Mapped[datetime | None] = mapped_column(index=True)

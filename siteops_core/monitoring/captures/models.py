from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.base.clock import as_unix
from siteops_core.base.tables import Record

_ENVIRONMENT = "environments.environment_id"


def base_of(created_at: datetime, git_commit: str) -> str:
    return f"{as_unix(created_at)}_{git_commit[:7]}"


class Capture(Record):
    __tablename__ = "captures"
    __table_args__ = (UniqueConstraint("environment_id", "created_at", "git_commit"),)

    capture_id: Mapped[int] = mapped_column(primary_key=True)
    environment_id: Mapped[int] = mapped_column(ForeignKey(_ENVIRONMENT, ondelete="CASCADE"))
    created_at: Mapped[datetime]
    git_commit: Mapped[str]
    """From our own worker, a hash of the pages' HTML."""
    images: Mapped[dict[str, Any]]
    """By path. A page that did not change shares an earlier capture's image, and one never captured has ""."""

    @property
    def base(self) -> str:
        return base_of(self.created_at, self.git_commit)


class KnownCode(Record):
    """What earlier captures of an environment met, and is therefore no news."""

    __tablename__ = "known_page_code"

    environment_id: Mapped[int] = mapped_column(ForeignKey(_ENVIRONMENT, ondelete="CASCADE"), primary_key=True)
    marks: Mapped[list[str]]

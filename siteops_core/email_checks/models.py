from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from siteops_core.base.tables import Record
from siteops_core.sites.models import Environment


class Delivery(StrEnum):
    PENDING = "pending"
    RECEIVED = "received"
    FAILED = "failed"
    MISSING = "missing"
    UNKNOWN = "unknown"


class EmailCheck(Record):
    """An environment's latest."""

    __tablename__ = "email_checks"

    environment_id: Mapped[int] = mapped_column(
        ForeignKey("environments.environment_id", ondelete="CASCADE"), primary_key=True
    )
    token_hash: Mapped[str]
    status: Mapped[Delivery]
    error: Mapped[str] = mapped_column(default="")
    sent_at: Mapped[datetime]
    received_at: Mapped[datetime | None]
    is_reported: Mapped[bool] = mapped_column(default=False)
    """The operator has been told, and no mail has arrived since."""

    environment: Mapped[Environment] = relationship()

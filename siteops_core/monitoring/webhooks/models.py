from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from siteops_core.base.clock import now
from siteops_core.base.tables import EncryptedText, Record, Timestamped


class Webhook(Timestamped, Record):
    __tablename__ = "webhooks"

    webhook_id: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.user_id", ondelete="CASCADE"), index=True)
    url: Mapped[str] = mapped_column(EncryptedText)
    description: Mapped[str]
    events: Mapped[list[str]]
    enabled: Mapped[bool]
    secret: Mapped[str] = mapped_column(EncryptedText)
    old_secret: Mapped[str] = mapped_column(EncryptedText, default="")
    old_secret_until: Mapped[datetime | None]
    failure_reported: Mapped[bool] = mapped_column(default=False)
    """The owner was mailed, and is not mailed again until a delivery has succeeded."""


class DeliveryStatus(StrEnum):
    PENDING = "pending"
    DELIVERED = "delivered"
    FAILED = "failed"
    WITHHELD = "withheld"


class Delivery(Record):
    __tablename__ = "webhook_deliveries"

    delivery_id: Mapped[int] = mapped_column(primary_key=True)
    webhook_id: Mapped[int] = mapped_column(ForeignKey("webhooks.webhook_id", ondelete="CASCADE"), index=True)
    message_id: Mapped[str]
    event: Mapped[str]
    audience: Mapped[dict[str, Any]]
    status: Mapped[DeliveryStatus] = mapped_column(default=DeliveryStatus.PENDING)
    due_at: Mapped[datetime | None] = mapped_column(default=now, index=True)
    """Set while it is pending."""
    queued_at: Mapped[datetime] = mapped_column(default=now)
    """When it was made, or last asked for again. `failures` counts from then."""
    failures: Mapped[int] = mapped_column(default=0)
    attempts: Mapped[list[Any]] = mapped_column(default=list)
    created_at: Mapped[datetime] = mapped_column(default=now)
    body: Mapped[str] = mapped_column(EncryptedText)

    webhook: Mapped[Webhook] = relationship()

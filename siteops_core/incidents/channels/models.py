from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.base.clock import now
from siteops_core.base.tables import EncryptedText, Record, Timestamped
from siteops_core.organization.alerts.models import Urgency


class Channel(Timestamped, Record):
    __tablename__ = "channels"

    channel_id: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.user_id", ondelete="CASCADE"), index=True)
    name: Mapped[str]
    provider: Mapped[str]
    address: Mapped[str] = mapped_column(EncryptedText)
    severity: Mapped[Urgency]
    kinds: Mapped[list[str]]
    account_ids: Mapped[list[Any]]
    labels: Mapped[list[str]]
    error: Mapped[str] = mapped_column(default="")
    """Why the last message was not taken."""


class ChannelMessage(Record):
    __tablename__ = "channel_messages"

    message_id: Mapped[int] = mapped_column(primary_key=True)
    channel_id: Mapped[int] = mapped_column(ForeignKey("channels.channel_id", ondelete="CASCADE"), index=True)
    notice: Mapped[dict[str, Any]]
    failures: Mapped[int] = mapped_column(default=0)
    due_at: Mapped[datetime] = mapped_column(index=True)
    created_at: Mapped[datetime] = mapped_column(default=now)

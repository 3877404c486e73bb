from datetime import datetime
from typing import Any

from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.base.tables import EncryptedJson, Record, Timestamped
from siteops_core.organization.activity.recording import Subject

SHARED = 0


class Provider(Timestamped, Record):
    """A connection to a vendor."""

    __tablename__ = "providers"

    provider_id: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(index=True)
    """The owner, or `SHARED`. With no foreign key, a deleted user's rows serve their sites, and stay private."""
    name: Mapped[str]
    provider: Mapped[str] = mapped_column(index=True)
    """The driver's slug."""
    credentials: Mapped[dict[str, str]] = mapped_column(EncryptedJson)
    options: Mapped[dict[str, str] | None] = mapped_column(EncryptedJson)
    """The driver's options and `base_url`, as an administrator gave them."""
    checked_at: Mapped[datetime | None]
    check_error: Mapped[str | None]

    @property
    def is_shared(self) -> bool:
        return self.user_id == SHARED

    @property
    def subject(self) -> Subject:
        return Subject("provider", self.provider_id, self.name)


class DriverState(Record):
    __tablename__ = "driver_states"

    connection: Mapped[str] = mapped_column(primary_key=True)
    """A provider row's id, or the slug of a driver that the operator's settings configure."""
    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[Any] = mapped_column(EncryptedJson)
    expires_at: Mapped[datetime | None]

from datetime import datetime
from enum import IntEnum

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.base.tables import Record


class ImportedAccount(Record):
    """Which of our accounts another service's account became. Names are not unique, so a second import needs this."""

    __tablename__ = "imported_accounts"

    source: Mapped[str] = mapped_column(primary_key=True)
    account_id: Mapped[int] = mapped_column(ForeignKey("accounts.account_id", ondelete="CASCADE"), index=True)


class Step(IntEnum):
    REQUESTED = 1
    BEING_PREPARED = 2
    READY = 3
    FINISHED = 4


class SiteRequest(Record):
    """Clients know it by its user and its time."""

    __tablename__ = "site_requests"

    user_id: Mapped[int] = mapped_column(ForeignKey("users.user_id", ondelete="CASCADE"), primary_key=True)
    created_at: Mapped[int] = mapped_column(primary_key=True)
    """Unix seconds."""
    account_id: Mapped[int] = mapped_column(ForeignKey("accounts.account_id", ondelete="CASCADE"), index=True)
    name: Mapped[str]
    notes: Mapped[str]
    url: Mapped[str] = mapped_column(default="")
    step: Mapped[int] = mapped_column(default=Step.REQUESTED.value)
    processing_at: Mapped[datetime | None]
    ready_at: Mapped[datetime | None]

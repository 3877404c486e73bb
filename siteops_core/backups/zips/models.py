from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.base.tables import EncryptedText, Record


class Snapshot(Record):
    """It has no foreign key, so that a link which was sent out still works after its site is erased."""

    __tablename__ = "snapshots"

    snapshot_id: Mapped[int] = mapped_column(primary_key=True)
    """Chosen by whoever made the zip."""
    site_id: Mapped[int] = mapped_column(index=True)
    environment_id: Mapped[int]
    user_id: Mapped[int]
    snapshot_name: Mapped[str]
    storage: Mapped[int]
    email: Mapped[str]
    notes: Mapped[str]
    token: Mapped[str] = mapped_column(EncryptedText)
    created_at: Mapped[datetime]
    expires_at: Mapped[datetime]
    """When the link does."""


def file_key(site_id: int, snapshot_name: str) -> str:
    return f"snapshots/{site_id}/{snapshot_name}"

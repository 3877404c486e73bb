from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.base.clock import now
from siteops_core.base.tables import EncryptedText, Record


def _of_a_user(*, primary_key: bool = True) -> Mapped[int]:
    owner = ForeignKey("users.user_id", ondelete="CASCADE")
    return mapped_column(owner, primary_key=primary_key, index=not primary_key, autoincrement=False)


class Credentials(Record):
    """What a user signs in with. Someone who only ever used the API has none."""

    __tablename__ = "sign_in_credentials"

    user_id: Mapped[int] = _of_a_user()
    password_hash: Mapped[str] = mapped_column(default="")
    totp_secret: Mapped[str] = mapped_column(EncryptedText, default="")
    pending_totp_secret: Mapped[str] = mapped_column(EncryptedText, default="")
    last_totp_step: Mapped[int] = mapped_column(default=0)
    """Codes of this 30-second step and of earlier ones are spent."""
    recovery_code_hashes: Mapped[list[str]] = mapped_column(default=list)


class BrowserSession(Record):
    __tablename__ = "browser_sessions"

    token_hash: Mapped[str] = mapped_column(primary_key=True)
    user_id: Mapped[int] = _of_a_user(primary_key=False)
    address: Mapped[str]
    user_agent: Mapped[str]
    location: Mapped[dict[str, Any]]
    created_at: Mapped[datetime] = mapped_column(default=now)
    expires_at: Mapped[datetime]


class TrustedLocation(Record):
    __tablename__ = "trusted_locations"

    user_id: Mapped[int] = _of_a_user()
    location: Mapped[str] = mapped_column(primary_key=True)


class LocationCheck(Record):
    """A sign-in that waits for its mailed link. A user has one at most: the newest."""

    __tablename__ = "location_checks"

    user_id: Mapped[int] = _of_a_user()
    token_hash: Mapped[str]
    location: Mapped[str]
    expires_at: Mapped[datetime]

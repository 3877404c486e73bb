from datetime import datetime
from typing import Any
from uuid import uuid4

from sqlalchemy import ForeignKey, false
from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.base.caller import Caller, SomeSites
from siteops_core.base.clock import now
from siteops_core.base.tables import Record, Timestamped


class User(Timestamped, Record):
    """`username` and `email` are kept in lower case."""

    __tablename__ = "users"

    user_id: Mapped[int] = mapped_column(primary_key=True)
    username: Mapped[str] = mapped_column(unique=True)
    email: Mapped[str] = mapped_column(unique=True)
    name: Mapped[str]
    first_name: Mapped[str] = mapped_column(default="")
    last_name: Mapped[str] = mapped_column(default="")
    is_admin: Mapped[bool] = mapped_column(default=False)
    is_staff: Mapped[bool] = mapped_column(default=False, server_default=false())
    assigned_sites: Mapped[dict[str, Any] | None]
    """`site_ids` and `labels`, for staff who do not have all sites."""
    earlier_email: Mapped[str | None]
    """Set from when the user changes `email` until they prove that the new address is theirs."""

    @property
    def as_caller(self) -> Caller:
        return caller_from(self)


CALLER_COLUMNS = (User.user_id, User.is_admin, User.is_staff, User.assigned_sites)


def caller_from(row: Any, *, in_dashboard: bool = False) -> Caller:
    """From a user, or from a row with `CALLER_COLUMNS`."""
    return Caller(row.user_id, row.is_admin, in_dashboard, row.is_staff, some_sites(row.assigned_sites))


def some_sites(stored: dict[str, Any] | None) -> SomeSites | None:
    if stored is None or (stored.get("site_ids") is None and stored.get("labels") is None):
        return None
    return SomeSites(frozenset(stored.get("site_ids") or ()), frozenset(stored.get("labels") or ()))


class ApplicationPassword(Record):
    __tablename__ = "application_passwords"

    uuid: Mapped[str] = mapped_column(primary_key=True, default=lambda: str(uuid4()))
    user_id: Mapped[int] = mapped_column(ForeignKey("users.user_id", ondelete="CASCADE"), index=True)
    name: Mapped[str]
    password_hash: Mapped[str] = mapped_column(unique=True)
    created_at: Mapped[datetime] = mapped_column(default=now)
    last_used_at: Mapped[datetime | None]
    limits: Mapped[dict[str, Any] | None]
    """A `PasswordLimits`, if it has any."""


class Preferences(Record):
    __tablename__ = "preferences"

    user_id: Mapped[int] = mapped_column(
        ForeignKey("users.user_id", ondelete="CASCADE"), primary_key=True, autoincrement=False
    )
    email_subscriber: Mapped[bool] = mapped_column(default=False)
    legacy_ui: Mapped[bool] = mapped_column(default=False)
    pins: Mapped[list[Any]] = mapped_column(default=list)
    views: Mapped[dict[str, Any] | None]

from datetime import datetime
from typing import Any
from uuid import uuid4

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.base.caller import Caller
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
    earlier_email: Mapped[str | None]
    """Set from when the user changes `email` until they prove that the new address is theirs."""

    @property
    def as_caller(self) -> Caller:
        return Caller(self.user_id, self.is_admin)


class ApplicationPassword(Record):
    __tablename__ = "application_passwords"

    uuid: Mapped[str] = mapped_column(primary_key=True, default=lambda: str(uuid4()))
    user_id: Mapped[int] = mapped_column(ForeignKey("users.user_id", ondelete="CASCADE"), index=True)
    name: Mapped[str]
    password_hash: Mapped[str] = mapped_column(unique=True)
    created_at: Mapped[datetime] = mapped_column(default=now)
    last_used_at: Mapped[datetime | None]


class Preferences(Record):
    __tablename__ = "preferences"

    user_id: Mapped[int] = mapped_column(
        ForeignKey("users.user_id", ondelete="CASCADE"), primary_key=True, autoincrement=False
    )
    email_subscriber: Mapped[bool] = mapped_column(default=False)
    legacy_ui: Mapped[bool] = mapped_column(default=False)
    pins: Mapped[list[Any]] = mapped_column(default=list)

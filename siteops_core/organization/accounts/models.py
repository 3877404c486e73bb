from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.base.clock import now
from siteops_core.base.tables import Record, Timestamped


class Level(StrEnum):
    OWNER = "full-billing"
    FULL = "full"
    SITES_ONLY = "sites-only"
    DOMAINS_ONLY = "domains-only"


class Account(Timestamped, Record):
    __tablename__ = "accounts"

    account_id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    defaults: Mapped[dict[str, Any]] = mapped_column(default=dict)
    plan: Mapped[dict[str, Any]] = mapped_column(default=dict)


class Membership(Timestamped, Record):
    """The member at the owner's level is the account's billing user; `set_level` keeps that to one."""

    __tablename__ = "memberships"
    __table_args__ = (UniqueConstraint("user_id", "account_id"),)

    membership_id: Mapped[int] = mapped_column(primary_key=True)
    account_id: Mapped[int] = mapped_column(ForeignKey("accounts.account_id", ondelete="CASCADE"), index=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.user_id", ondelete="CASCADE"))
    level: Mapped[Level]


class Invite(Record):
    """An open invite. Accepting it deletes it."""

    __tablename__ = "invites"
    __table_args__ = (UniqueConstraint("account_id", "email"),)

    invite_id: Mapped[int] = mapped_column(primary_key=True)
    account_id: Mapped[int] = mapped_column(ForeignKey("accounts.account_id", ondelete="CASCADE"))
    email: Mapped[str]
    level: Mapped[Level]
    token_hash: Mapped[str] = mapped_column(unique=True)
    created_at: Mapped[datetime] = mapped_column(default=now)

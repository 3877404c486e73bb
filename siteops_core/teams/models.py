from datetime import datetime

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.accounts.models import Level
from siteops_core.base.clock import now
from siteops_core.base.tables import Record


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

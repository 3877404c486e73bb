from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.base.caller import Right
from siteops_core.base.tables import EncryptedText, Record
from siteops_core.organization.activity.recording import Subject


class JumpHost(Record):
    """Only an administrator supplies one, so the operator's keys may be used to log in to it."""

    __tablename__ = "jump_hosts"

    jump_host_id: Mapped[int] = mapped_column(primary_key=True)
    address: Mapped[str]
    port: Mapped[int]
    username: Mapped[str]
    password: Mapped[str] = mapped_column(EncryptedText, default="")
    key_id: Mapped[int | None] = mapped_column(ForeignKey("ssh_keys.key_id", ondelete="SET NULL"))
    host_key: Mapped[str] = mapped_column(default="")
    offered_host_key: Mapped[str] = mapped_column(default="")

    @property
    def subject(self) -> Subject:
        return Subject("jump_host", self.jump_host_id, self.address, Right.ADMIN)


class JumpRoute(Record):
    """An environment, or else an account, that is reached through a jump host."""

    __tablename__ = "jump_routes"

    jump_route_id: Mapped[int] = mapped_column(primary_key=True)
    jump_host_id: Mapped[int] = mapped_column(ForeignKey("jump_hosts.jump_host_id", ondelete="CASCADE"), index=True)
    environment_id: Mapped[int | None] = mapped_column(
        ForeignKey("environments.environment_id", ondelete="CASCADE"), unique=True
    )
    account_id: Mapped[int | None] = mapped_column(ForeignKey("accounts.account_id", ondelete="CASCADE"), unique=True)

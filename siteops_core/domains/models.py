from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint, false
from sqlalchemy.orm import Mapped, mapped_column, relationship

from siteops_core.base.caller import Right
from siteops_core.base.tables import EncryptedJson, Record, Timestamped
from siteops_core.organization.activity.recording import Subject


class Domain(Timestamped, Record):
    __tablename__ = "domains"

    domain_id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(unique=True)
    """In lower case and punycode."""
    added_by_admin: Mapped[bool]
    """Anyone can type a name, so only these are attached to a registrar by the daily sync."""
    is_confirmed: Mapped[bool] = mapped_column(default=False, server_default=false())
    """An administrator or a proof in DNS showed that it is its account's. Until then it can be taken over."""

    dns_provider: Mapped[str] = mapped_column(default="")
    """The slug of the driver that has the zone, which stays when the operator picks another for new zones."""
    remote_id: Mapped[str] = mapped_column(default="", index=True)

    provider_id: Mapped[int | None] = mapped_column(
        ForeignKey("providers.provider_id", ondelete="SET NULL"), index=True
    )
    """The registrar connection."""
    status: Mapped[str] = mapped_column(default="")
    expires_at: Mapped[datetime | None]
    auto_renew: Mapped[bool | None]
    registration: Mapped[dict[str, Any] | None] = mapped_column(EncryptedJson, deferred=True)
    registration_at: Mapped[datetime | None]
    """When `registration` was read or dropped."""

    links: Mapped[list["DomainLink"]] = relationship(
        cascade="all, delete-orphan", passive_deletes=True, order_by="DomainLink.link_id"
    )

    @property
    def account_ids(self) -> set[int]:
        return {link.account_id for link in self.links}

    def subject(self, entity_type: str = "domain") -> Subject:
        first, second, *_ = [*(link.account_id for link in self.links), None, None]
        return Subject(entity_type, self.domain_id, self.name, Right.DOMAINS, first, second)


class DomainLink(Timestamped, Record):
    __tablename__ = "domain_links"
    __table_args__ = (UniqueConstraint("account_id", "domain_id"),)

    link_id: Mapped[int] = mapped_column(primary_key=True)
    account_id: Mapped[int] = mapped_column(ForeignKey("accounts.account_id", ondelete="CASCADE"))
    domain_id: Mapped[int] = mapped_column(ForeignKey("domains.domain_id", ondelete="CASCADE"), index=True)


class RegistrarReading(Record):
    """A registrar connection that is to be read without waiting for the daily sync."""

    __tablename__ = "registrar_readings"

    reading_id: Mapped[int] = mapped_column(primary_key=True)
    provider_id: Mapped[int] = mapped_column(ForeignKey("providers.provider_id", ondelete="CASCADE"), index=True)
    due_at: Mapped[datetime] = mapped_column(index=True)

from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.base.tables import EncryptedText, Record, Timestamped


class Purpose(StrEnum):
    FORWARDING = "forwarding"
    SENDING = "sending"


class MailName(Timestamped, Record):
    """A name that a domain has at a mail vendor. One name there may serve both purposes."""

    __tablename__ = "mail_names"

    domain_id: Mapped[int] = mapped_column(ForeignKey("domains.domain_id", ondelete="CASCADE"), primary_key=True)
    purpose: Mapped[Purpose] = mapped_column(primary_key=True)
    provider: Mapped[str]
    """The driver's slug, which stays when the operator picks another for new names."""
    name: Mapped[str] = mapped_column(index=True)
    remote_id: Mapped[str] = mapped_column(default="")
    """Empty until setting up has finished."""
    smtp_password: Mapped[str | None] = mapped_column(EncryptedText)
    follow_up_at: Mapped[datetime | None]
    resume_as: Mapped[int | None] = mapped_column(ForeignKey("users.user_id", ondelete="SET NULL"))
    """Whose setup the follow-up finishes. Without one, it has the vendor look at the records again."""


class MailDeployment(Record):
    """An environment that holds the login of a domain's sender."""

    __tablename__ = "mail_deployments"

    environment_id: Mapped[int] = mapped_column(
        ForeignKey("environments.environment_id", ondelete="CASCADE"), primary_key=True
    )
    domain_id: Mapped[int] = mapped_column(ForeignKey("domains.domain_id", ondelete="CASCADE"), index=True)

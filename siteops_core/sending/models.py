from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.base.tables import Record


class MailDeployment(Record):
    """An environment that holds the login of a domain's sender."""

    __tablename__ = "mail_deployments"

    environment_id: Mapped[int] = mapped_column(
        ForeignKey("environments.environment_id", ondelete="CASCADE"), primary_key=True
    )
    domain_id: Mapped[int] = mapped_column(ForeignKey("domains.domain_id", ondelete="CASCADE"), index=True)

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from siteops_core.base.tables import Record
from siteops_core.monitoring.uptime.models import Outage


class Incident(Record):
    """One environment's outage. Those with one cause on one server are shown as one, under the first one's id."""

    __tablename__ = "incidents"

    incident_id: Mapped[int] = mapped_column(primary_key=True)
    outage_id: Mapped[int] = mapped_column(ForeignKey("outages.outage_id", ondelete="CASCADE"), unique=True)
    part_of: Mapped[int | None] = mapped_column(index=True)
    group: Mapped[str] = mapped_column(default="")
    diagnosed_at: Mapped[datetime | None]
    diagnosis: Mapped[dict[str, Any] | None]

    outage: Mapped[Outage] = relationship(lazy="joined", innerjoin=True)

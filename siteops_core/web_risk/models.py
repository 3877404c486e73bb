from datetime import datetime
from typing import Any

from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.base.clock import now
from siteops_core.base.tables import Record


class WebRiskLog(Record):
    """One check of the whole fleet."""

    __tablename__ = "web_risk_logs"

    web_risk_log_id: Mapped[int] = mapped_column(primary_key=True)
    total_sites: Mapped[int]
    threats_found: Mapped[int]
    errors_count: Mapped[int]
    created_at: Mapped[datetime] = mapped_column(default=now)
    details: Mapped[dict[str, Any]]

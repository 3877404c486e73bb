from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.base.tables import Record, Timestamped
from siteops_core.billing.reports.periods import Interval


class ScheduledReport(Timestamped, Record):
    """Of an account, or else of `site_ids`. Each run has the rights that its user has then."""

    __tablename__ = "scheduled_reports"

    scheduled_report_id: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.user_id", ondelete="CASCADE"), index=True)
    account_id: Mapped[int | None] = mapped_column(ForeignKey("accounts.account_id", ondelete="CASCADE"), index=True)
    site_ids: Mapped[list[Any]]
    interval: Mapped[Interval]
    recipient: Mapped[str]
    next_run: Mapped[datetime] = mapped_column(index=True)
    last_run: Mapped[datetime | None]
    last_error: Mapped[str] = mapped_column(default="")

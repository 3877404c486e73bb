from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.base.clock import now
from siteops_core.base.tables import Record
from siteops_core.wordpress.inventory.terms import Severity


class SessionSnapshot(Record):
    __tablename__ = "session_snapshots"
    __table_args__ = (Index(None, "environment_id", "session_snapshot_id"), Index(None, "max_severity", "alerted_at"))

    session_snapshot_id: Mapped[int] = mapped_column(primary_key=True)
    site_id: Mapped[int]
    environment_id: Mapped[int] = mapped_column(ForeignKey("environments.environment_id", ondelete="CASCADE"))
    collected_at: Mapped[datetime]
    created_at: Mapped[datetime] = mapped_column(default=now, index=True)
    alerted_at: Mapped[datetime | None]
    total_users: Mapped[int]
    session_token_rows: Mapped[int]
    admin_users: Mapped[int]
    admin_sessions: Mapped[int]
    admin_unique_ips: Mapped[int]
    admin_capable_users: Mapped[int]
    injected_caps_count: Mapped[int]
    super_admin_count: Mapped[int]
    anomaly_count: Mapped[int]
    max_severity: Mapped[Severity | None]
    anomalies: Mapped[list[Any]]
    payload: Mapped[dict[str, Any]] = mapped_column(deferred=True)


class ExpectedAccount(Record):
    __tablename__ = "expected_accounts"

    environment_id: Mapped[int] = mapped_column(
        ForeignKey("environments.environment_id", ondelete="CASCADE"), primary_key=True
    )
    login: Mapped[str] = mapped_column(primary_key=True)
    settled_at: Mapped[datetime | None]

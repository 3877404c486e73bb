from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.base.caller import Right
from siteops_core.base.clock import now
from siteops_core.base.tables import Record


class Action(StrEnum):
    CREATED = "created"
    UPDATED = "updated"
    DELETED = "deleted"
    VIEWED = "viewed"
    EXECUTED = "executed"
    FAILED = "failed"
    SHARED = "shared"
    UNSHARED = "unshared"
    INVITED = "invited"
    DEPLOYED = "deployed"
    RESTORED = "restored"
    LOCKED = "locked"
    UNLOCKED = "unlocked"
    ENABLED = "enabled"
    DISABLED = "disabled"
    MONITOR_ON = "monitor_on"
    MONITOR_OFF = "monitor_off"
    ADDED_LABEL = "added_label"
    REMOVED_LABEL = "removed_label"
    REQUESTED_REMOVAL = "requested_removal"
    CANCELLED_REMOVAL = "cancelled_removal"
    REQUESTED_AUDIT = "requested_audit"
    CANCELLED_AUDIT = "cancelled_audit"
    FINAL_BACKUP_REQUESTED = "final_backup_requested"
    SESSION_ANOMALY = "session_anomaly"
    ACCEPTED_HOST_KEY = "accepted_host_key"


class Activity(Record):
    """Its ids have no foreign keys, because the log outlives what it tells of."""

    __tablename__ = "activity"

    activity_log_id: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(index=True)
    account_id: Mapped[int | None] = mapped_column(index=True)
    payer_id: Mapped[int | None] = mapped_column(index=True)
    needs: Mapped[Right]
    action: Mapped[str] = mapped_column(index=True)
    entity_type: Mapped[str] = mapped_column(index=True)
    entity_id: Mapped[int | None]
    entity_name: Mapped[str]
    description: Mapped[str]
    context: Mapped[dict[str, Any] | None]
    ip_address: Mapped[str | None]
    created_at: Mapped[datetime] = mapped_column(default=now, index=True)

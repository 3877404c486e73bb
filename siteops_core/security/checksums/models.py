from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.base.tables import Record
from siteops_core.wordpress.inventory.verification import Status


class Checked(StrEnum):
    """By its key in an environment's `details`."""

    CORE = "core_checksum_details"
    PLUGINS = "plugin_checksum_details"


class Verdict(Record):
    """How an environment's checksums stand: its `details` as a row that can be searched."""

    __tablename__ = "checksum_verdicts"
    __table_args__ = (Index(None, "checked", "last_answer"),)

    environment_id: Mapped[int] = mapped_column(
        ForeignKey("environments.environment_id", ondelete="CASCADE"), primary_key=True
    )
    checked: Mapped[Checked] = mapped_column(primary_key=True)
    status: Mapped[Status]
    last_answer: Mapped[Status | None]
    """The latest status that was not unknown."""
    last_answer_at: Mapped[datetime | None]
    """Set only while the status is unknown."""
    details: Mapped[dict[str, Any]]
    """Those of a failure stay until a later check has an answer."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.base.clock import now
from siteops_core.base.tables import Record


class RunStatus(StrEnum):
    RUNNING = "running"
    COMPLETED = "completed"
    CANCELLED = "cancelled"


class Ending(StrEnum):
    OK = "ok"
    FAIL = "fail"


class Triage(StrEnum):
    OPEN = "open"
    TRIAGED = "triaged"
    RESOLVED = "resolved"
    IGNORED = "ignored"


class CoreRun(Record):
    __tablename__ = "core_update_runs"

    core_update_run_id: Mapped[int] = mapped_column(primary_key=True)
    job_id: Mapped[int | None] = mapped_column(index=True)
    """None for a run that an ingest client made. It has no foreign key, as a run outlives its job."""
    status: Mapped[RunStatus]
    target: Mapped[str]
    flags: Mapped[str]
    version_requested: Mapped[str]
    version_resolved: Mapped[str]
    parallel: Mapped[int] = mapped_column(default=0)
    duration_seconds: Mapped[int] = mapped_column(default=0)
    total: Mapped[int]
    updated_count: Mapped[int] = mapped_column(default=0)
    skipped_count: Mapped[int] = mapped_column(default=0)
    failed_count: Mapped[int] = mapped_column(default=0)
    probed_count: Mapped[int] = mapped_column(default=0)
    created_at: Mapped[datetime] = mapped_column(default=now)


class CoreResult(Record):
    """The ids of its site have no foreign keys, as the record of a run outlives the sites in it."""

    __tablename__ = "core_update_results"

    core_update_result_id: Mapped[int] = mapped_column(primary_key=True)
    core_update_run_id: Mapped[int] = mapped_column(
        ForeignKey("core_update_runs.core_update_run_id", ondelete="CASCADE"), index=True
    )
    site_id: Mapped[int | None]
    environment_id: Mapped[int | None]
    site: Mapped[str]
    home_url: Mapped[str]
    result: Mapped[Ending]
    action: Mapped[str]
    stage: Mapped[str]
    core_before: Mapped[str]
    core_after: Mapped[str]
    reason: Mapped[str]
    excerpt: Mapped[str]
    exit_code: Mapped[int | None]
    error_class: Mapped[str]
    status: Mapped[Triage]
    notes: Mapped[str]

from datetime import datetime
from enum import IntEnum, StrEnum
from typing import Any

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column, relationship

from siteops_core.base.clock import now
from siteops_core.base.tables import EncryptedJson, EncryptedText, Record


class JobStatus(StrEnum):
    STARTED = "started"
    COMPLETED = "completed"
    CANCELLED = "cancelled"


class TaskState(StrEnum):
    QUEUED = "queued"
    WAITING = "waiting"
    RUNNING = "running"
    DONE = "done"


class Lane(StrEnum):
    """Each has its own queue and threads, so that slow work never stands in front of quick work."""

    LOOKUP = "lookup"
    COMMAND = "command"
    BACKGROUND = "background"


class Priority(IntEnum):
    """The higher goes first in its lane."""

    AUTOMATIC = -1
    """Scheduled work, and whatever else the system starts in bulk. It never gets a worker's spare threads."""
    FLEET_WIDE = 0
    SMALL = 1


class Job(Record):
    """One operation, asked for once, on any number of environments."""

    __tablename__ = "jobs"

    job_id: Mapped[int] = mapped_column(primary_key=True)
    token: Mapped[str] = mapped_column(unique=True)
    user_id: Mapped[int | None] = mapped_column(index=True)
    """None for the system. It has no foreign key, so that a deleted user's job never becomes the system's."""
    operation: Mapped[str]
    status: Mapped[JobStatus] = mapped_column(default=JobStatus.STARTED, index=True)
    total: Mapped[int]
    remaining: Mapped[int]
    revision: Mapped[int] = mapped_column(default=0)
    """Raised by every change, which is how watchers notice one. Raising it also orders the job's writers."""
    progress: Mapped[dict[str, Any] | None]
    created_at: Mapped[datetime] = mapped_column(default=now)
    finished_at: Mapped[datetime | None] = mapped_column(index=True)
    arguments: Mapped[Any | None] = mapped_column(EncryptedJson, deferred=True)


class Task(Record):
    """A job's work on one target. The ids of its target have no foreign keys, as a task may erase its own site."""

    __tablename__ = "tasks"
    __table_args__ = (Index(None, "state", "waits_for"),)

    task_id: Mapped[int] = mapped_column(primary_key=True)
    job_id: Mapped[int] = mapped_column(ForeignKey("jobs.job_id", ondelete="CASCADE"), index=True)
    site_id: Mapped[int | None]
    environment_id: Mapped[int | None] = mapped_column(index=True)
    label: Mapped[str]
    queue: Mapped[str]
    lane: Mapped[Lane]
    priority: Mapped[int]
    locks: Mapped[list[str]]
    state: Mapped[TaskState] = mapped_column(default=TaskState.QUEUED)
    waits_for: Mapped[str | None]
    queued_at: Mapped[datetime] = mapped_column(default=now)
    attempt: Mapped[int] = mapped_column(default=0)
    """A worker writes only while this is the attempt that it claimed."""
    started_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]
    ok: Mapped[bool] = mapped_column(default=False)
    exit_code: Mapped[int | None]
    error: Mapped[str | None]
    error_code: Mapped[str | None]
    result: Mapped[Any | None] = mapped_column(EncryptedJson, deferred=True)

    job: Mapped[Job] = relationship()


class Output(Record):
    __tablename__ = "task_output"

    output_id: Mapped[int] = mapped_column(primary_key=True)
    job_id: Mapped[int] = mapped_column(ForeignKey("jobs.job_id", ondelete="CASCADE"), index=True)
    task_id: Mapped[int] = mapped_column(ForeignKey("tasks.task_id", ondelete="CASCADE"), index=True)
    text: Mapped[str] = mapped_column(EncryptedText)


class HeldLock(Record):
    """A lock that admits several tasks has a row for each."""

    __tablename__ = "held_locks"

    name: Mapped[str] = mapped_column(primary_key=True)
    slot: Mapped[int] = mapped_column(primary_key=True)
    task_id: Mapped[int] = mapped_column(ForeignKey("tasks.task_id", ondelete="CASCADE"), index=True)


class RecurringRun(Record):
    """The latest run of a recurring task."""

    __tablename__ = "recurring_runs"

    name: Mapped[str] = mapped_column(primary_key=True)
    started_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]
    error: Mapped[str] = mapped_column(default="")


class WorkerPresence(Record):
    __tablename__ = "workers"

    name: Mapped[str] = mapped_column(primary_key=True)
    queue: Mapped[str]
    seen_at: Mapped[datetime]

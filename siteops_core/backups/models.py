"""No backup or repository has a foreign key to a site: erasing one must never lose its backups or their password."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey, Index, false
from sqlalchemy.orm import Mapped, mapped_column, relationship

from siteops_core.base.clock import now
from siteops_core.base.tables import EncryptedText, Record


class Reason(StrEnum):
    REGULAR = "regular"
    UNDO = "undo"
    FINAL = "final"


class DrillStatus(StrEnum):
    PASSED = "passed"
    PARTIAL = "partial"
    FAILED = "failed"


class Repository(Record):
    """A restic repository. An environment's newest is the one that it backs up to."""

    __tablename__ = "backup_repositories"

    repository_id: Mapped[int] = mapped_column(primary_key=True)
    site_id: Mapped[int]
    environment_id: Mapped[int] = mapped_column(index=True)
    label: Mapped[str]
    name: Mapped[str] = mapped_column(unique=True)
    base: Mapped[str] = mapped_column(EncryptedText)
    """What `name` lies under. Empty for the data folder, so that the folder can be moved."""
    password: Mapped[str] = mapped_column(EncryptedText)
    master_key: Mapped[str | None] = mapped_column(EncryptedText)
    """What the password opens, once restic has been asked for it."""
    is_initialized: Mapped[bool] = mapped_column(default=False)
    error: Mapped[str] = mapped_column(default="")
    """Why the last backup failed."""
    created_at: Mapped[datetime] = mapped_column(default=now)
    pruned_at: Mapped[datetime] = mapped_column(default=now)


class Backup(Record):
    """Written only once restic holds all of it. The row stays after it has expired, for reports to count."""

    __tablename__ = "backups"
    __table_args__ = (Index(None, "environment_id", "created_at"), Index(None, "site_id", "created_at"))

    number: Mapped[int] = mapped_column(primary_key=True)
    backup_id: Mapped[str] = mapped_column(unique=True)
    """The id of restic's snapshot."""
    repository_id: Mapped[int] = mapped_column(ForeignKey("backup_repositories.repository_id"), index=True)
    site_id: Mapped[int]
    environment_id: Mapped[int]
    parent: Mapped[str | None]
    reason: Mapped[Reason]
    is_complete: Mapped[bool]
    """False if the site was damaged, and only what was left of it could be saved."""
    contents_sha256: Mapped[str]
    """Of the backup's own list of file hashes and row counts."""
    file_count: Mapped[int]
    unreadable_count: Mapped[int]
    file_bytes: Mapped[int]
    database_bytes: Mapped[int]
    bytes_moved: Mapped[int]
    bytes_added: Mapped[int]
    created_at: Mapped[datetime]
    expired_at: Mapped[datetime | None]
    left_out: Mapped[list[str] | None]
    """The excluded paths that the site had."""
    made_by: Mapped[str | None]
    """The operation that took it."""

    repository: Mapped[Repository] = relationship(lazy="joined", innerjoin=True)

    @property
    def short_id(self) -> str:
        return self.backup_id[:8]


class Exclusions(Record):
    __tablename__ = "backup_exclusions"

    site_id: Mapped[int] = mapped_column(ForeignKey("sites.site_id", ondelete="CASCADE"), primary_key=True)
    paths: Mapped[list[str]]
    """As a backup's listing names them."""
    skips_known_folders: Mapped[bool]


class Disk(Record):
    """A folder's disk, as a worker last saw it."""

    __tablename__ = "worker_disks"

    machine: Mapped[str] = mapped_column(primary_key=True)
    folder: Mapped[str] = mapped_column(primary_key=True)
    free_bytes: Mapped[int]
    seen_at: Mapped[datetime]


class ErasedEnvironment(Record):
    """One whose record is gone, and whose backups or quicksaves have stayed."""

    __tablename__ = "erased_environments"

    environment_id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    label: Mapped[str]
    erased_at: Mapped[datetime]
    """When that was noticed, which is within the hour."""
    purged_at: Mapped[datetime | None]


class ChangeUnderWay(Record):
    """Written before a task first touches a site. It goes once the task has ended and the change is settled."""

    __tablename__ = "changes_under_way"

    task_id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    undo_point: Mapped[str]
    """Empty while the live site is as it was."""
    environment_id: Mapped[int | None] = mapped_column(index=True)
    unsettled: Mapped[dict[str, Any] | None]
    """What `settling.Unsettled` holds, for as long as anything is left to finish, undo, save or clear."""
    settle_at: Mapped[datetime | None] = mapped_column(index=True)
    attempts: Mapped[int] = mapped_column(default=0, server_default="0")


class Drill(Record):
    __tablename__ = "restore_drills"

    drill_id: Mapped[int] = mapped_column(primary_key=True)
    site_id: Mapped[int] = mapped_column(index=True)
    environment_id: Mapped[int] = mapped_column(index=True)
    backup_id: Mapped[str]
    status: Mapped[DrillStatus]
    detail: Mapped[str]
    seconds: Mapped[float]
    is_sample: Mapped[bool] = mapped_column(default=False, server_default=false())
    created_at: Mapped[datetime] = mapped_column(default=now)

"""Taking a backup: by a command, on the site's schedule, or as the undo point of another operation."""

import hashlib
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import TypeVar

from sqlalchemy import func

from siteops_core.backups.capturing import Capture, captured
from siteops_core.backups.contents import CONTENTS_FILE, Contents, Damaged
from siteops_core.backups.models import Backup, Reason, Repository
from siteops_core.backups.parents import Parent, parent_in, reading_again
from siteops_core.backups.places import BACKUP
from siteops_core.backups.repositories import advice_on_damage, kept_backups, repository_of
from siteops_core.backups.restic import Restic, ResticFailed
from siteops_core.backups.restic_files import UnfitParent
from siteops_core.backups.retention import apply_retention
from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.jobs.commands.named import site_command
from siteops_core.jobs.locks import environment_lock
from siteops_core.jobs.models import Job
from siteops_core.jobs.operations import operation
from siteops_core.jobs.scheduling.schedules import DAY, HOUR, WEEK, Periods, scheduled
from siteops_core.jobs.starting import start_job
from siteops_core.jobs.work import Failed, Work
from siteops_core.organization.alerts.raising import clear
from siteops_core.sites.models import Environment, Site
from siteops_core.wordpress.transfer.layout import Part

Result = TypeVar("Result")
INTERVALS: dict[str, timedelta] = {
    "weekly": WEEK,
    "daily": DAY,
    "12-hours": 12 * HOUR,
    "6-hours": 6 * HOUR,
    "1-hour": HOUR,
}


@site_command("backup")
def start_backup(ctx: Context, targets: Sequence[Environment]) -> Job:
    """Back the files and the database up."""
    return start_job(ctx, back_up, None, targets)


@operation("backup", locks=[BACKUP], repeatable=True)
def back_up(work: Work, _: None) -> str:
    backup, _contents = save(work, work.environment, Reason.REGULAR)
    apply_retention(work, backup.environment_id)
    return backup.backup_id


@scheduled("backup", back_up, None, changes_sites=False)
def backup_periods(ctx: Context) -> Periods:
    """Back each environment up, at its site's interval."""
    chosen = Site.details["backup_settings"]
    is_active = func.coalesce(chosen["active"].as_boolean(), True)
    interval = func.coalesce(chosen["interval"].as_string(), "daily")
    return {period: is_active & (interval == name) for name, period in INTERVALS.items()}


def take_undo_point(work: Work, environment: Environment | None = None, *, salvage: bool = False) -> str:
    """Back up as a step of an operation that names `BACKUP` among its locks, and return the backup's id.

    It fails on a site that has lost its WordPress or database, unless it may `salvage` what is left.
    """
    return save(work, environment or work.environment, Reason.UNDO, salvage=salvage)[0].backup_id


def save(
    work: Work,
    environment: Environment,
    reason: Reason,
    *,
    salvage: bool = False,
    expected: dict[str, Part] | None = None,
) -> tuple[Backup, Contents]:
    began = now()

    def attempt(parent: Parent | None) -> tuple[Backup, Capture]:
        with captured(work, environment, salvage=salvage, expected=expected, parent=parent) as capture:
            return store(work, environment, capture, reason, began), capture

    backup, capture = building_on(work, environment, attempt)
    if capture.faults and not salvage:
        raise Failed(f"Backup {backup.short_id} is incomplete. {' '.join(capture.faults)}", code="incomplete_backup")
    return backup, capture.contents


def building_on(
    work: Work, environment: Environment, attempt: Callable[[Parent | None], Result], backup_id: str | None = None
) -> Result:
    """Try with the latest backup, or with this one, as the parent. If it proves unfit, try without."""
    if environment_lock(BACKUP, environment) not in work.task.locks:
        raise RuntimeError(f"The operation {work.task.job.operation} must name BACKUP among its locks.")
    with work.writing() as ctx:
        repository = repository_of(ctx, environment)
    if parent := parent_in(work, repository, backup_id):
        try:
            return attempt(parent)
        except (UnfitParent, ResticFailed) as error:
            if isinstance(error, ResticFailed) and error.code != "unread_files":
                raise
            work.say(reading_again(parent.backup, error))
    return attempt(None)


def store(work: Work, environment: Environment, capture: Capture, reason: Reason, began: datetime) -> Backup:
    contents, parent = capture.contents, capture.parent
    repository = parent.backup.repository if parent else _ready_repository(work, environment)
    text, restic = contents.model_dump_json().encode(), Restic(work, repository)
    (capture.folder / CONTENTS_FILE).write_bytes(text)
    tags = [reason, "incomplete" if capture.faults else "complete"]
    if parent:
        stored = parent.store(restic, capture.folder, contents, capture.fetched, tags)
    else:
        stored = restic.store(capture.folder, contents.names, tags)
        _prove_if_in_doubt(work, repository, stored.snapshot_id)
    with work.writing() as ctx:
        repository = ctx.db.get_one(Repository, repository.repository_id)
        backup = row_of(repository, stored.snapshot_id, contents, text)
        backup.parent = parent.backup.backup_id if parent else None
        backup.reason, backup.is_complete, backup.created_at = reason, not capture.faults, began
        backup.bytes_moved, backup.bytes_added = capture.bytes_moved, stored.bytes_added
        backup.made_by = work.task.job.operation
        ctx.db.add(backup)
        repository.label = environment.label
        if backup.is_complete:
            repository.error = ""
            clear(ctx, "backup", [repository.environment_id])
    _tell(work, backup, capture)
    return backup


def row_of(repository: Repository, snapshot_id: str, contents: Contents, text: bytes) -> Backup:
    """As far as the list of contents, whose `text` this is, says."""
    manifests = [part.manifest for part in contents.parts.values()]
    return Backup(
        backup_id=snapshot_id,
        repository=repository,
        site_id=repository.site_id,
        environment_id=repository.environment_id,
        contents_sha256=hashlib.sha256(text).hexdigest(),
        file_count=sum(len(each.files) for each in manifests),
        unreadable_count=sum(len(each.unreadable) for each in manifests),
        file_bytes=sum(each.size for each in manifests),
        database_bytes=contents.database.file.size if contents.database else 0,
        left_out=contents.left_out,
        bytes_moved=0,
        bytes_added=0,
    )


def _ready_repository(work: Work, environment: Environment) -> Repository:
    """The password is committed before restic first uses it. A repository that has gone is never quietly remade."""
    with work.writing() as ctx:
        repository = repository_of(ctx, environment)
    if not repository.is_initialized:
        (restic := Restic(work, repository)).initialize()
        restic.master_key()
        with work.writing() as ctx:
            ctx.db.get_one(Repository, repository.repository_id).is_initialized = True
    return repository


def _prove_if_in_doubt(work: Work, repository: Repository, snapshot_id: str) -> None:
    """For a backup without a parent. If there are earlier ones, something is wrong with them, or a drill has failed.

    restic never stores again what it believes it has, so new backups inherit a repository's damage.
    """
    with work.reading() as ctx:
        earlier = kept_backups(repository.environment_id).where(Backup.repository_id == repository.repository_id)
        if ctx.db.scalar(earlier.limit(1)) is None:
            return
    try:
        Restic(work, repository).read_through(snapshot_id)
    except ResticFailed as error:
        advice = advice_on_damage(repository.environment_id)
        raise Damaged(f"it cannot be read back ({error}). {advice.removesuffix('.')}") from error


def _tell(work: Work, backup: Backup, capture: Capture) -> None:
    database = capture.contents.database
    tables = f"{len(database.rows):,} tables" if database else "no database"
    kind = "Undo point: backup" if backup.reason is Reason.UNDO else "Backup"
    work.say(f"{kind} {backup.short_id} holds {backup.file_count:,} files and {tables}.")
    for fault in capture.faults:
        work.say(f"It is incomplete. {fault}")
    if backup.left_out:
        work.say(f"Left out, because they are excluded from backups: {', '.join(backup.left_out[:20])}")
    if backup.unreadable_count:
        paths = [path for part in capture.contents.parts.values() for path in part.manifest.unreadable]
        work.say(f"Left out, because this login may not read them ({len(paths):,}): {', '.join(paths[:20])}")

"""Tells the operator of failed backups and a disk that is filling up."""

import shutil
import socket
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

from sqlalchemy import delete, select

from siteops_core.backups.conditions import FAILED, missing_backups
from siteops_core.backups.locations import chosen_location, is_elsewhere
from siteops_core.backups.models import Disk
from siteops_core.backups.repositories import repository_of
from siteops_core.backups.restic import MISSING
from siteops_core.backups.settings import BackupsSettings
from siteops_core.backups.taking import back_up
from siteops_core.backups.trial_database import find_programs
from siteops_core.base.caller import Right
from siteops_core.base.checks import Lacking, Unwell, check
from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.database import upsert
from siteops_core.base.events import subscriber
from siteops_core.base.installation import Installation
from siteops_core.base.mail import Mail
from siteops_core.base.recurring import chore, recurring
from siteops_core.jobs.claims import TaskFinished
from siteops_core.organization.alerts.kinds import Finding, condition
from siteops_core.organization.alerts.models import Urgency
from siteops_core.organization.alerts.raising import take_news
from siteops_core.organization.users.operator import alert_operator
from siteops_core.sites.models import Environment

MOST_LISTED = 100
LOOK_AT_DISKS_EVERY = timedelta(minutes=5)


@subscriber
def note_failed_backup(ctx: Context, event: TaskFinished) -> None:
    task = event.task
    if task.job.operation != back_up.name or task.ok or task.error_code in ("cancelled", "permission_denied"):
        return
    if environment := ctx.db.get(Environment, task.environment_id or 0):
        repository_of(ctx, environment).error = task.error or "It failed."


@recurring("alert-failed-backups", every=timedelta(minutes=15))
def alert_failed_backups(installation: Installation) -> None:
    """Send the operator one mail about all backups that have begun to fail."""
    with installation.writing() as ctx:
        if not (failing := [alert for alert, marks in take_news(ctx, missing_backups) if FAILED in marks]):
            return
        which = failing[0].label if len(failing) == 1 else f"{len(failing):,} environments"
        note = "Earlier backups are kept. Each environment is reported once, until it has a good backup again."
        bullets = [f"{each.label}: {each.summary}" for each in failing[:MOST_LISTED]]
        alert_operator(ctx, Mail(f"Backup failed: {which}", [note], bullets=bullets))


@condition("disk", "Disk space for backups is low", Urgency.HIGH, needs=Right.ADMIN, of_environments=False)
def low_disk(ctx: Context, _: int | None) -> Iterator[Finding]:
    if low := _low_disks(ctx):
        marks = [f"{now().date()} {disk.machine}" for disk in low]
        yield Finding(key="", name="Disk space", summary=_said_of(low), marks=sorted(set(marks)))


@chore(every=LOOK_AT_DISKS_EVERY)
def note_own_disks(installation: Installation) -> None:
    with installation.writing() as ctx:
        ctx.db.execute(delete(Disk).where(Disk.seen_at < now() - timedelta(days=1)))
        for disk in _own_disks(installation):
            seen = {"free_bytes": disk.free_bytes, "seen_at": now()}
            insert = upsert(ctx.db, Disk).values(machine=disk.machine, folder=disk.folder, **seen)
            ctx.db.execute(insert.on_conflict_do_update(index_elements=["machine", "folder"], set_=seen))


@recurring("alert-low-disk", every=timedelta(hours=1))
def alert_low_disk(installation: Installation) -> None:
    """Mail the operator, once a day, while a worker's disk or the one that holds backups is nearly full."""
    note_own_disks(installation)
    with installation.writing() as ctx:
        if low := [alert.summary for alert, _ in take_news(ctx, low_disk)]:
            advice = "Backups and restores fail when it runs out. Add space, or keep fewer backups."
            alert_operator(ctx, Mail("Disk space for backups is low", [advice], bullets=low))


@check("backups")
def check_backups(installation: Installation) -> str:
    if shutil.which("restic") is None:
        raise Unwell(MISSING)
    with installation.reading() as ctx:
        low = _low_disks(ctx)
    if low:
        raise Unwell(f"{_said_of(low)} Add space, or lower SITEOPS_LOW_DISK_GB.")
    if not (engines := [str(each.engine) for each in find_programs()]):
        return "restic is installed. Restore drills check only files, until MariaDB or MySQL is installed too."
    return f"restic is installed, and so is {' and '.join(engines)} for restore drills."


@check("backup location")
def check_location(installation: Installation) -> str:
    location = chosen_location(installation)
    if not is_elsewhere(location):
        mend = (
            "Unless that folder is another machine's, set SITEOPS_BACKUP_LOCATION to an address such as s3:host/bucket."
        )
        raise Lacking(f"backups lie only on this machine, in {location or installation.settings.data_dir}. {mend}")
    return f"new repositories go to {location.partition(':')[0]}."


def _own_disks(installation: Installation) -> Iterator[Disk]:
    for folder in {installation.settings.data_dir, Path(chosen_location(installation))}:
        if folder.is_absolute() and folder.is_dir():
            yield Disk(machine=socket.gethostname(), folder=str(folder), free_bytes=shutil.disk_usage(folder).free)


def _low_disks(ctx: Context) -> list[Disk]:
    """This machine's as they are now, and the others' as their workers last saw them."""
    noted = ctx.db.scalars(select(Disk).where(Disk.seen_at > now() - 3 * LOOK_AT_DISKS_EVERY))
    disks = {(disk.machine, disk.folder): disk for disk in (*noted, *_own_disks(ctx.installation))}
    least = ctx.installation.configured(BackupsSettings).low_disk_gb * 1e9
    return [disks[key] for key in sorted(disks) if disks[key].free_bytes < least]


def _said_of(disks: list[Disk]) -> str:
    return " ".join(f"{disk.folder} on {disk.machine} has {disk.free_bytes / 1e9:.1f} GB free." for disk in disks)

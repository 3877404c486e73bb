"""Backing SiteOps's own database up beside the sites' repositories, and building an installation from that."""

import hashlib
import time
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path

from pydantic import BaseModel
from sqlalchemy import func, select

from siteops_core.backups.locations import chosen_location, without_login
from siteops_core.backups.models import Repository
from siteops_core.backups.programs import Errand
from siteops_core.backups.recovery.catching_up import start_catching_up
from siteops_core.backups.recovery.key import note_export, recovery_key
from siteops_core.backups.restic import Restic, ResticFailed
from siteops_core.backups.settings import BackupsSettings
from siteops_core.base.caller import Right
from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.copying import copy_database, opened_copy, write_copy
from siteops_core.base.database import SQLITE_FILE
from siteops_core.base.file_store import FileStoreSettings
from siteops_core.base.installation import Installation
from siteops_core.base.leases import Lease
from siteops_core.base.migrating import migrate
from siteops_core.base.recurring import recurring
from siteops_core.base.scratch import temporary_folder
from siteops_core.base.secrets import KEY_FILE
from siteops_core.base.stored_values import store_value, stored_value
from siteops_core.base.text import storable
from siteops_core.jobs.operations import operation
from siteops_core.jobs.work import Failed, Work
from siteops_core.organization.alerts.kinds import Finding, condition
from siteops_core.organization.alerts.models import Urgency

LOOK_EVERY = timedelta(minutes=15)
OVERDUE_AFTER = timedelta(days=3)
_STANDING = "own_backup"
_PLACES_FILE = "places.json"


class Standing(BaseModel):
    """Of the last backup. This is a stored format."""

    at: datetime | None = None
    location: str = ""
    repositories: int = 0
    error: str = ""

    @property
    def delay(self) -> str:
        """A worker that lacks the setting does not even try, so there is no error."""
        if self.at is None or now() - self.at < OVERDUE_AFTER:
            return ""
        advice = "Check that every worker has SITEOPS_BACKUP_LOCATION."
        return f"SiteOps's own database has not been backed up since {self.at:%Y-%m-%d}. {advice}"


class Places(BaseModel):
    """The settings that a recovered installation needs again. This is a stored format."""

    backup_location: str
    file_store: str


class Recovered(BaseModel):
    taken_at: datetime
    rows: int
    file_store: str


def standing_of(ctx: Context) -> Standing:
    return Standing.model_validate(stored_value(ctx, _STANDING) or {})


def own_repository(location: str, key: str) -> Repository:
    """Its name follows from the key, so the two are enough to find it, and installations can share a location."""
    name = f"siteops-{hashlib.sha256(f'repository of {key}'.encode()).hexdigest()[:12]}"
    return Repository(name=name, base=location, password=key)


@recurring("back-up-siteops", every=LOOK_EVERY)
def back_up_when_due(installation: Installation) -> None:
    """Back SiteOps's own database up to the backup location: daily, and soon after a site's first backup."""
    with installation.reading() as ctx:
        last, repositories = standing_of(ctx), _count_repositories(ctx)
    is_recent = last.at and now() - last.at < timedelta(days=1) - LOOK_EVERY and not last.error
    location = chosen_location(installation)
    if location and not (is_recent and (last.location, last.repositories) == (location, repositories)):
        back_up_database(installation)


@operation("back-up-siteops", locks=[], repeatable=True)
def back_up_now(work: Work, _: None) -> None:
    work.say(back_up_database(work.installation))


def back_up_database(installation: Installation) -> str:
    """Returns what to tell."""
    if not (location := chosen_location(installation)):
        raise Failed("There is no place to back up to. Set SITEOPS_BACKUP_LOCATION.", code="no_location")
    with Lease(installation, "own-backup", "") as lease, Errand(installation) as errand:
        while not lease.take_now():  # One that is under way may have begun before what this one is for.
            time.sleep(1)
        with installation.writing() as ctx:
            restic, last = Restic(errand, own_repository(location, recovery_key(ctx))), standing_of(ctx)
            standing = Standing(at=now(), location=location, repositories=_count_repositories(ctx))
        try:
            rows = _store(installation, restic, location)
            last = standing
            settings = installation.configured(BackupsSettings)
            restic.thin_out(
                days=settings.backup_keep_days, weeks=settings.backup_keep_weeks, months=settings.backup_keep_months
            )
        except Exception as error:
            last.error = storable(str(error))[:1000]
            raise
        finally:
            with installation.writing() as ctx:
                store_value(ctx, _STANDING, last.model_dump(mode="json"))
    return f"Backed up {rows:,} rows to {without_login(location)}."


def _store(installation: Installation, restic: Restic, location: str) -> int:
    restic.initialize()
    with temporary_folder(installation) as folder:
        rows = write_copy(installation, folder)
        places = Places(backup_location=location, file_store=installation.configured(FileStoreSettings).file_store)
        (folder / _PLACES_FILE).write_text(places.model_dump_json())
        restic.store(folder, [SQLITE_FILE, KEY_FILE, _PLACES_FILE], ["siteops"])
    return rows


def _count_repositories(ctx: Context) -> int:
    return ctx.db.scalar(select(func.count()).where(Repository.is_initialized)) or 0


@condition(
    "own_backup",
    "SiteOps's own backup failed",
    Urgency.HIGH,
    needs=Right.ADMIN,
    of_environments=False,
    mails_itself=True,
)
def failed_own_backup(ctx: Context, _: int | None) -> Iterator[Finding]:
    if problem := (last := standing_of(ctx)).error or last.delay:
        yield Finding(key="", name="SiteOps's database", summary=problem, at=last.at)


def recover(target: Installation, location: str, key: str, before: datetime | None = None) -> Recovered:
    """Fill an empty installation, of either kind of database, from the latest backup or the last one `before`."""
    with Errand(target) as errand, temporary_folder(target) as folder:
        restic = Restic(errand, own_repository(location, key))
        try:
            snapshots = [each for each in restic.snapshots() if before is None or each.time < before]
        except ResticFailed as error:
            raise Failed(f"{without_login(location)} shows no backup of SiteOps for this key. {error}") from None
        if not snapshots:
            raise Failed("There is no backup of SiteOps that old.")
        restic.extract(snapshots[-1].id, folder)
        places = Places.model_validate_json((folder / _PLACES_FILE).read_bytes())
        rows = _copy_from(folder, target, places.backup_location, location)
    with target.writing() as ctx:
        note_export(ctx)
        store_value(ctx, _STANDING, Standing(at=snapshots[-1].time, location=location).model_dump(mode="json"))
        start_catching_up(ctx)
    return Recovered(taken_at=snapshots[-1].time, rows=rows, file_store=places.file_store)


def _copy_from(folder: Path, target: Installation, old_location: str, location: str) -> int:
    with closing(opened_copy(target, folder)) as copy:
        migrate(copy.database)
        with copy.writing() as ctx:  # The bucket may be a replica, or the folder mounted somewhere else.
            for repository in ctx.db.scalars(select(Repository)):
                if repository.base.rstrip("/") == old_location.rstrip("/"):
                    repository.base = location
        return copy_database(copy.database, target.database)

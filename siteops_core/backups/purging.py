"""Deleting, for good, the backups, quicksaves and snapshots that an erased environment has left."""

import shutil
from collections.abc import Iterable
from datetime import timedelta
from pathlib import Path
from typing import Annotated

from pydantic import Field
from sqlalchemy import delete, func, select, update

from siteops_core.backups.locations import storage_at
from siteops_core.backups.models import Backup, ErasedEnvironment, Repository
from siteops_core.backups.places import backups_folder
from siteops_core.backups.quicksaves import repository as quicksaves
from siteops_core.backups.quicksaves.sharing import FOLDER
from siteops_core.backups.repositories import location_of
from siteops_core.backups.restic import Restic
from siteops_core.backups.settings import BackupsSettings
from siteops_core.backups.zips.models import Snapshot, file_key
from siteops_core.base.caller import Right
from siteops_core.base.clock import as_text, now
from siteops_core.base.context import Context
from siteops_core.base.database import upsert
from siteops_core.base.errors import Conflict, NotFound
from siteops_core.base.file_store import FileStore
from siteops_core.base.installation import Installation
from siteops_core.base.recurring import chore
from siteops_core.base.schemas import Id, Reply, TimeText
from siteops_core.base.storage import Folder
from siteops_core.base.web.endpoints import endpoint
from siteops_core.jobs.operations import operation
from siteops_core.jobs.results import answer
from siteops_core.jobs.schemas import JobState, Queued, Waitable
from siteops_core.jobs.starting import start_job
from siteops_core.jobs.work import Failed, Work
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import Subject, record
from siteops_core.sites.models import Environment

_EXISTING = select(Environment.environment_id)
_ERASED = select(ErasedEnvironment).where(ErasedEnvironment.environment_id.not_in(_EXISTING))


class Remains(Reply):
    environment_id: int
    label: str
    backups: int
    erased_at: TimeText
    purgeable_at: TimeText
    is_purgeable: bool


class Purge(Waitable):
    environment_ids: Annotated[list[Id], Field(min_length=1, max_length=1000)]


def note_erased(ctx: Context, with_quicksaves: Iterable[int] = ()) -> None:
    for environment_id, label in _unnoted(ctx, with_quicksaves).items():
        row = upsert(ctx.db, ErasedEnvironment).values(environment_id=environment_id, label=label, erased_at=now())
        ctx.db.execute(row.on_conflict_do_nothing())


def _unnoted(ctx: Context, with_quicksaves: Iterable[int] = ()) -> dict[int, str]:
    labels = {each: f"Environment {each}" for each in with_quicksaves}
    orphans = select(Repository.environment_id, Repository.label).where(Repository.environment_id.not_in(_EXISTING))
    labels |= dict(ctx.db.execute(orphans.where(Repository.is_initialized)).all())
    known = {*ctx.db.scalars(_EXISTING), *ctx.db.scalars(select(ErasedEnvironment.environment_id))}
    return {each: label for each, label in labels.items() if each not in known}


@chore(every=timedelta(hours=1))
def tend_remains(installation: Installation) -> None:
    """A chore, because each worker may have some in its own data folder."""
    shared = [int(name) for name in installation.part(FileStore).folders(FOLDER) if name.isdecimal()]
    with_quicksaves = [*shared, *quicksaves.local_repositories(installation)]
    with installation.reading() as ctx:
        has_news = bool(_unnoted(ctx, with_quicksaves))
        purged = [each.environment_id for each in ctx.db.scalars(_ERASED) if each.purged_at]
    if has_news:
        with installation.writing() as ctx:
            note_erased(ctx, with_quicksaves)
    for environment_id in purged:
        _delete_from_data_folder(installation, environment_id)


@endpoint("GET", "/erased-environments", needs=Right.ADMIN)
def list_remains(ctx: Context) -> list[Remains]:
    """The erased environments whose backups or quicksaves are still kept, oldest first."""
    wait = timedelta(days=ctx.installation.configured(BackupsSettings).purge_after_days)
    kept = select(Backup.environment_id, func.count()).where(Backup.expired_at.is_(None))
    counts = dict(
        ctx.db.execute(kept.where(Backup.environment_id.not_in(_EXISTING)).group_by(Backup.environment_id)).all()
    )
    noted = ctx.db.scalars(_ERASED.where(ErasedEnvironment.purged_at.is_(None)).order_by(ErasedEnvironment.erased_at))
    rows = [(each.environment_id, each.label, each.erased_at) for each in noted]
    return [
        Remains(
            environment_id=environment_id,
            label=label,
            backups=counts.get(environment_id, 0),
            erased_at=erased_at,
            purgeable_at=erased_at + wait,
            is_purgeable=erased_at + wait <= now(),
        )
        for environment_id, label, erased_at in (*rows, *((*each, now()) for each in _unnoted(ctx).items()))
    ]


@endpoint("POST", "/erased-environments/purge", needs=Right.ADMIN, calls_out=True)
def start_purge(ctx: Context, body: Purge) -> JobState | Queued:
    """Delete erased environments' backups, quicksaves and snapshots for good, once their waiting period is over."""
    remains = {each.environment_id: each for each in list_remains(ctx)}
    for environment_id in body.environment_ids:
        if (found := remains.get(environment_id)) is None:
            raise NotFound(f"Environment {environment_id} is not among the erased ones that have left something.")
        if not found.is_purgeable:
            said = f"The backups of {found.label} are kept until {as_text(found.purgeable_at)} UTC."
            raise Conflict(said, code="waiting_period")
    job = start_job(ctx, purge, sorted(set(body.environment_ids)), [None])
    return answer(ctx, job, in_background=body.in_background)


@operation("purge-erased", locks=[], repeatable=True)
def purge(work: Work, environment_ids: list[int]) -> None:
    for environment_id in environment_ids:
        work.stop_if_cancelled()
        with work.reading() as ctx:
            erased = ctx.db.scalars(_ERASED.filter_by(environment_id=environment_id)).one()
            own = select(Repository).filter_by(environment_id=environment_id, is_initialized=True)
            repositories = ctx.db.scalars(own).all()
            snapshots = ctx.db.scalars(select(Snapshot).filter_by(environment_id=environment_id)).all()
        for repository in repositories:
            _delete_repository(work, repository)
        for key in (f"{FOLDER}/{environment_id}", *(file_key(each.site_id, each.snapshot_name) for each in snapshots)):
            work.installation.part(FileStore).delete(key)
        _delete_from_data_folder(work.installation, environment_id)
        with work.writing() as ctx:
            ctx.db.execute(delete(Snapshot).filter_by(environment_id=environment_id))
            ctx.db.get_one(ErasedEnvironment, environment_id).purged_at = now()
            said = f"Purged the backups, quicksaves and snapshots of {erased.label}"
            record(ctx, Subject("backups", environment_id, erased.label), Action.DELETED, said)
        work.say(f"{said}.")


def _delete_repository(work: Work, repository: Repository) -> None:
    storage = storage_at(work.installation, location := location_of(work.installation, repository))
    if isinstance(storage, Folder) and not storage.root.is_dir():
        if repository.base and not storage.root.parent.is_dir():
            raise Failed(f"{Path(location).parent} is out of this worker's reach, so nothing there was deleted.")
        work.say(
            f"{repository.name} is not on this worker. One that has it in its data folder deletes it within an hour."
        )
    try:
        if storage:
            storage.delete("")
        else:
            (restic := Restic(work, repository)).delete([each.id for each in restic.snapshots()])
    except OSError as error:
        raise Failed(f"The backups of {repository.label} could not be deleted. {error}.") from None
    with work.writing() as ctx:
        own = {"repository_id": repository.repository_id}
        ctx.db.execute(update(Backup).filter_by(**own, expired_at=None).values(expired_at=now()))
        ctx.db.execute(update(Repository).filter_by(**own).values(is_initialized=False, master_key=None))


def _delete_from_data_folder(installation: Installation, environment_id: int) -> None:
    with installation.reading() as ctx:
        names = ctx.db.scalars(select(Repository.name).filter_by(environment_id=environment_id)).all()
    folders = [backups_folder(installation) / "repositories" / name for name in names]
    for folder in (quicksaves.Repository(installation, environment_id).folder, *folders):
        if folder.exists():
            shutil.rmtree(folder)

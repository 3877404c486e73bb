"""A recovered database is up to a day old. This brings its list of backups level with the repositories."""

from datetime import UTC

from sqlalchemy import select, update

from siteops_core.backups.contents import CONTENTS_FILE, Contents
from siteops_core.backups.models import Backup, Reason, Repository
from siteops_core.backups.places import BACKUP
from siteops_core.backups.restic import Restic, ResticFailed
from siteops_core.backups.taking import row_of
from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.jobs.models import Job, Lane
from siteops_core.jobs.operations import operation
from siteops_core.jobs.starting import start_job
from siteops_core.jobs.work import Failed, Work
from siteops_core.sites.models import Environment


def start_catching_up(ctx: Context) -> Job:
    backed_up = select(Repository.environment_id).where(Repository.is_initialized)
    targets = ctx.db.scalars(select(Environment).where(Environment.environment_id.in_(backed_up))).all()
    return start_job(ctx, find_backups, None, targets)


@operation("find-backups", lane=Lane.BACKGROUND, locks=[BACKUP], repeatable=True)
def find_backups(work: Work, _: None) -> None:
    with work.reading() as ctx:
        own = select(Repository).filter_by(environment_id=work.environment.environment_id, is_initialized=True)
        repositories = ctx.db.scalars(own).all()
    problems = []
    for repository in repositories:
        try:
            _level(work, repository)
        except ResticFailed as error:
            problems.append(f"The backups in {repository.name} are out of reach. {error}")
    if problems:
        raise Failed(" ".join(problems))


def _level(work: Work, repository: Repository) -> None:
    restic, own = Restic(work, repository), Backup.repository_id == repository.repository_id
    snapshots = [each for each in restic.snapshots() if {"complete", "incomplete"} & {*each.tags}]
    with work.writing() as ctx:
        listed = set(ctx.db.scalars(select(Backup.backup_id).where(own)))
        gone = Backup.backup_id.not_in([each.id for each in snapshots]) & Backup.expired_at.is_(None)
        ctx.db.execute(update(Backup).where(own, gone).values(expired_at=now()))
    for snapshot in (each for each in snapshots if each.id not in listed):
        contents = Contents.model_validate_json(text := restic.read(snapshot.id, CONTENTS_FILE))
        with work.writing() as ctx:
            backup = row_of(ctx.db.get_one(Repository, repository.repository_id), snapshot.id, contents, text)
            backup.reason = next((each for each in Reason if each in snapshot.tags), Reason.REGULAR)
            backup.is_complete, backup.parent = "complete" in snapshot.tags, snapshot.parent
            backup.created_at = snapshot.time.astimezone(UTC)
            ctx.db.add(backup)
        work.say(f"Found backup {backup.short_id}.")

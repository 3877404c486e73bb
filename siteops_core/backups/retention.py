"""Which backups are kept. It runs only after a good backup, so a site whose backups fail loses none of its old ones."""

from collections.abc import Sequence
from datetime import datetime, timedelta

import structlog
from sqlalchemy import delete, func, select

from siteops_core.backups.models import Backup, Drill, DrillStatus, Reason, Repository
from siteops_core.backups.repositories import kept_backups
from siteops_core.backups.restic import Restic, ResticFailed
from siteops_core.backups.settings import BackupsSettings
from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.events import subscriber
from siteops_core.base.history import ForgettingHistory
from siteops_core.jobs.work import Work

log = structlog.get_logger()
KEEP_ALL_FOR = timedelta(hours=48)
PRUNE_EVERY = timedelta(days=7)


def worth_keeping(newest_first: Sequence[Backup], settings: BackupsSettings, moment: datetime) -> set[str]:
    """Days, weeks and months that have no backup do not count."""
    ages = {Reason.REGULAR: KEEP_ALL_FOR, Reason.UNDO: timedelta(days=settings.backup_keep_days)}
    kept = {
        each.backup_id
        for each in newest_first
        if each.reason is Reason.FINAL or moment - each.created_at < ages[each.reason]
    }
    counts = {
        "%Y-%m-%d": settings.backup_keep_days,
        "%G-%V": settings.backup_keep_weeks,
        "%Y-%m": settings.backup_keep_months,
    }
    for period, count in counts.items():
        last_of_each: dict[str, str] = {}
        for backup in newest_first:
            if backup.is_complete:
                last_of_each.setdefault(backup.created_at.strftime(period), backup.backup_id)
        kept.update(list(last_of_each.values())[:count])
    return kept


def apply_retention(work: Work, environment_id: int) -> None:
    """Backups leave the list at once, those in the environment's earlier repositories too."""
    with work.writing() as ctx:
        backups = ctx.db.scalars(kept_backups(environment_id)).all()
        kept = worth_keeping(backups, ctx.installation.configured(BackupsSettings), now())
        proved = select(Drill.backup_id).filter_by(environment_id=environment_id, status=DrillStatus.PASSED)
        kept.update(ctx.db.scalars(proved.order_by(Drill.drill_id.desc()).limit(1)))
        for backup in backups:
            if backup.backup_id not in kept:
                backup.expired_at = now()
        due = (
            select(Repository)
            .filter_by(environment_id=environment_id)
            .where(Repository.pruned_at < now() - PRUNE_EVERY)
        )
        repositories = ctx.db.scalars(due).all()
    for repository in repositories:
        _prune(work, repository)


def _prune(work: Work, repository: Repository) -> None:
    """Once a week, since pruning reads all of a repository's folders."""
    with work.reading() as ctx:
        own = select(Backup.backup_id).filter_by(repository_id=repository.repository_id)
        if not (expired := ctx.db.scalars(own.where(Backup.expired_at > repository.pruned_at)).all()):
            return
    try:
        Restic(work, repository).delete(expired)
    except ResticFailed as error:
        log.warning("expired backups could not be deleted", repository=repository.name, error=str(error))
        work.say(f"The backup is good, but expired ones could not be deleted. {error}")
        return
    with work.writing() as ctx:
        ctx.db.get_one(Repository, repository.repository_id).pruned_at = now()


@subscriber
def forget_old_records(ctx: Context, event: ForgettingHistory) -> None:
    """A backup's record stays until restic has dropped it. Drills that count a sample's turn go in `drills`."""
    pruned_at = select(Repository.pruned_at).where(Repository.repository_id == Backup.repository_id).scalar_subquery()
    ctx.db.execute(delete(Backup).where(Backup.expired_at < event.before, Backup.expired_at <= pruned_at))
    latest = select(func.max(Drill.drill_id)).group_by(Drill.environment_id, Drill.status).correlate(None)
    counts_no_turn = ~Drill.is_sample | (Drill.status == DrillStatus.FAILED)
    ctx.db.execute(delete(Drill).where(Drill.created_at < event.before, counts_no_turn, Drill.drill_id.not_in(latest)))

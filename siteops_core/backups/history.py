"""What reports and environments show of backups and drills."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import func, select

from siteops_core.backups.models import Backup, Drill, DrillStatus, Repository
from siteops_core.backups.schemas import DrillRecord
from siteops_core.base.context import Context
from siteops_core.base.events import subscriber
from siteops_core.sites.replies import ShowingEnvironments


def count_backups(ctx: Context, site_ids: Collection[int], since: datetime, before: datetime) -> dict[int, int]:
    """The good backups that each site had in the period, whether or not they are still kept."""
    taken = Backup.site_id.in_(site_ids), Backup.is_complete, Backup.created_at >= since, Backup.created_at < before
    counts = ctx.db.execute(select(Backup.site_id, func.count()).where(*taken).group_by(Backup.site_id)).all()
    return dict.fromkeys(site_ids, 0) | dict(counts)


def last_backups(ctx: Context, environment_ids: Collection[int]) -> dict[int, datetime]:
    good = Backup.environment_id.in_(environment_ids), Backup.is_complete, Backup.expired_at.is_(None)
    newest = select(Backup.environment_id, func.max(Backup.created_at)).where(*good)
    return dict(ctx.db.execute(newest.group_by(Backup.environment_id)).all())


def last_backup_id(ctx: Context, environment_id: int) -> str | None:
    good = Backup.environment_id == environment_id, Backup.is_complete, Backup.expired_at.is_(None)
    return ctx.db.scalar(select(Backup.backup_id).where(*good).order_by(Backup.created_at.desc()).limit(1))


def last_proved_restorable(ctx: Context, environment_ids: Collection[int]) -> dict[int, datetime]:
    passed = Drill.environment_id.in_(environment_ids), Drill.status == DrillStatus.PASSED
    newest = select(Drill.environment_id, func.max(Drill.created_at)).where(*passed)
    return dict(ctx.db.execute(newest.group_by(Drill.environment_id)).all())


@subscriber
def show_backups(ctx: Context, event: ShowingEnvironments) -> None:
    shown = event.by_id
    for environment_id, moment in last_backups(ctx, shown).items():
        shown[environment_id].last_backup_at = moment
    for environment_id, moment in last_proved_restorable(ctx, shown).items():
        shown[environment_id].last_proved_restorable_at = moment
    newest = select(func.max(Drill.drill_id)).where(Drill.environment_id.in_(shown)).group_by(Drill.environment_id)
    for drill in ctx.db.scalars(select(Drill).where(Drill.drill_id.in_(newest))):
        shown[drill.environment_id].last_drill = DrillRecord.model_validate(drill).model_dump(mode="json")
    errors = select(Repository.environment_id, Repository.error).where(Repository.environment_id.in_(shown))
    for environment_id, error in ctx.db.execute(errors.order_by(Repository.repository_id)):
        shown[environment_id].backup_error = error

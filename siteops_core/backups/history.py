"""What reports and environments show of backups and drills."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import bindparam, func, select

from siteops_core.backups.models import Backup, Drill, DrillStatus, Repository
from siteops_core.backups.schemas import DrillRecord
from siteops_core.base.context import Context
from siteops_core.base.events import subscriber
from siteops_core.sites.models import Environment
from siteops_core.sites.replies import ShowingEnvironments

_OWN_BACKUP = Backup.environment_id == Environment.environment_id
_OWN_DRILL = Drill.environment_id == Environment.environment_id
_STANDING = select(
    Environment.environment_id,
    select(func.max(Backup.created_at)).where(_OWN_BACKUP, Backup.is_complete, Backup.expired_at.is_(None)).label(None),
    select(func.max(Drill.created_at)).where(_OWN_DRILL, Drill.status == DrillStatus.PASSED).label(None),
    select(func.max(Drill.drill_id)).where(_OWN_DRILL).label(None),
    select(Repository.error)
    .where(Repository.environment_id == Environment.environment_id)
    .order_by(Repository.repository_id.desc())
    .limit(1)
    .label(None),
).where(Environment.environment_id.in_(bindparam("ids", expanding=True)))


def count_backups(ctx: Context, site_ids: Collection[int], since: datetime, before: datetime) -> dict[int, int]:
    """The good backups that each site had in the period, whether or not they are still kept."""
    taken = Backup.site_id.in_(site_ids), Backup.is_complete, Backup.created_at >= since, Backup.created_at < before
    counts = ctx.db.execute(select(Backup.site_id, func.count()).where(*taken).group_by(Backup.site_id)).all()
    return dict.fromkeys(site_ids, 0) | dict(counts)


def last_backup_id(ctx: Context, environment_id: int) -> str | None:
    good = Backup.environment_id == environment_id, Backup.is_complete, Backup.expired_at.is_(None)
    return ctx.db.scalar(select(Backup.backup_id).where(*good).order_by(Backup.created_at.desc()).limit(1))


@subscriber
def show_backups(ctx: Context, event: ShowingEnvironments) -> None:
    rows = ctx.db.connection().execute(_STANDING, {"ids": list(event.by_id)}).all()
    for environment_id, backed_up_at, proved_at, drill_id, error in rows:
        shown = event.by_id[environment_id]
        shown.last_backup_at, shown.last_proved_restorable_at, shown.backup_error = backed_up_at, proved_at, error or ""
        if drill_id and (drill := ctx.db.get(Drill, drill_id)):
            shown.last_drill = DrillRecord.model_validate(drill).model_dump(mode="json")

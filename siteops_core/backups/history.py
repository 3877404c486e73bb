"""What reports and environments show of backups and drills."""

from sqlalchemy import bindparam, func, select

from siteops_core.backups.locations import is_elsewhere, without_login
from siteops_core.backups.models import Backup, Drill, DrillStatus, Repository
from siteops_core.backups.schemas import DrillRecord
from siteops_core.base.context import Context
from siteops_core.sites.models import Environment, Site
from siteops_core.sites.showing import Fields, backup_fields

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
    select(Repository.base).join(Backup).where(_OWN_BACKUP).order_by(Backup.number.desc()).limit(1).label(None),
).where(Environment.site_id == bindparam("site_id"))


def last_backup_id(ctx: Context, environment_id: int) -> str | None:
    good = Backup.environment_id == environment_id, Backup.is_complete, Backup.expired_at.is_(None)
    return ctx.db.scalar(select(Backup.backup_id).where(*good).order_by(Backup.created_at.desc()).limit(1))


def shown_location(ctx: Context, base: str) -> str:
    """Only administrators learn the address."""
    if not base:
        return "the worker's data folder"
    if ctx.caller.is_admin:
        return without_login(base)
    return "remote storage" if is_elsewhere(base) else "a folder of the worker"


@backup_fields.answer
def show_backups(ctx: Context, site: Site) -> Fields:
    rows = ctx.db.connection().execute(_STANDING, {"site_id": site.site_id}).all()
    return {
        environment_id: {
            "last_backup_at": backed_up_at,
            "last_proved_restorable_at": proved_at,
            "backup_location": "" if base is None else shown_location(ctx, base),
            "backup_error": error or "",
            "last_drill": drill_id and DrillRecord.model_validate(ctx.db.get(Drill, drill_id)).model_dump(mode="json"),
        }
        for environment_id, backed_up_at, proved_at, drill_id, error, base in rows
    }

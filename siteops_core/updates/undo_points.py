"""The backup that an update can fall back on if it damages the database."""

from datetime import timedelta

from sqlalchemy import select

from siteops_core.backups.models import Backup
from siteops_core.backups.taking import take_undo_point
from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.jobs.work import Work
from siteops_core.updates.models import Update, UpdateLog
from siteops_core.updates.schemas import Component
from siteops_core.wordpress.components import ComponentType

SHARED_FOR = timedelta(hours=6)


def undo_point_for(work: Work, component: Component, version: str, *, shared: bool, salvage: bool) -> str:
    """With `shared`, the releases of one night make do with one backup, unless a database is known to change."""
    if shared and component.type is not ComponentType.CORE:
        with work.reading() as ctx:
            if backup_id := _recent_backup(ctx, work.environment.environment_id, component, version):
                return backup_id
    return take_undo_point(work, salvage=salvage)


def _recent_backup(ctx: Context, environment_id: int, component: Component, version: str) -> str | None:
    migrating = select(Update.update_id).where(Update.database_changed).limit(1)
    if ctx.db.scalar(migrating.filter_by(type=component.type, slug=component.slug, version=version)):
        return None
    good = select(Backup.backup_id).where(Backup.is_complete, Backup.expired_at.is_(None))
    recent = good.where(Backup.environment_id == environment_id, Backup.created_at > now() - SHARED_FOR)
    backup_id = ctx.db.scalar(recent.order_by(Backup.created_at.desc()).limit(1))
    since = migrating.join(UpdateLog).where(UpdateLog.environment_id == environment_id, Update.backup_id == backup_id)
    return None if ctx.db.scalar(since) else backup_id

"""Backups that fail, are late, or could not be restored."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import ColumnElement, case, exists, func, literal, select

from siteops_core.backups.models import Backup, Drill, DrillStatus, Repository
from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.jobs.scheduling.schedules import Schedule
from siteops_core.organization.alerts.kinds import Finding, condition
from siteops_core.organization.alerts.models import Urgency
from siteops_core.sites.findings import found_at, looked_at
from siteops_core.sites.models import Environment

BACKUP_INTERVALS = 2
"""A backup may wait its turn or be retried, so one that is a little late is no concern."""
FAILED = "failed"
_GOOD_BACKUP = Backup.environment_id == Environment.environment_id, Backup.is_complete, Backup.expired_at.is_(None)


def backups_since(ctx: Context) -> ColumnElement[Any]:
    """The moment after which an environment should have a backup, or NULL if its backups are off."""
    schedule = ctx.installation.declared.find(Schedule, "backup")
    assert schedule
    moments = {
        int(period.total_seconds()): literal(now() - BACKUP_INTERVALS * period, Backup.created_at.type)
        for period in schedule.periods(ctx)
    }
    return case(moments, value=schedule.period_seconds(ctx))


def has_backup(since: ColumnElement[Any]) -> ColumnElement[bool]:
    return exists().where(*_GOOD_BACKUP, Backup.created_at >= since)


@condition("backup", "No recent good backup", Urgency.HIGH)
def missing_backups(ctx: Context, environment_id: int | None) -> Iterator[Finding]:
    """A new environment has time for its first backup."""
    since, newest = backups_since(ctx), select(func.max(Backup.created_at)).where(*_GOOD_BACKUP).label("newest")
    own = select(Repository.error).where(Repository.environment_id == Environment.environment_id)
    error = own.order_by(Repository.repository_id.desc()).limit(1).label("error")
    is_late = (Environment.created_at < since) & ~has_backup(since)
    for row in ctx.db.execute(looked_at(environment_id, newest, error).where(is_late | (error != ""))):
        summary = row.error or ("Its backup is overdue" if row.newest else "It has never been backed up")
        yield found_at(row, summary, at=row.newest, marks=[FAILED if row.error else "late"])


@condition("drill", "Restore drill failed", Urgency.HIGH)
def failed_drills(ctx: Context, environment_id: int | None) -> Iterator[Finding]:
    latest = select(func.max(Drill.drill_id)).group_by(Drill.environment_id)
    drills = looked_at(environment_id, Drill.detail, Drill.created_at)
    drills = drills.join(Drill, Drill.environment_id == Environment.environment_id)
    for row in ctx.db.execute(drills.where(Drill.status == DrillStatus.FAILED, Drill.drill_id.in_(latest))):
        yield found_at(row, row.detail, at=row.created_at)

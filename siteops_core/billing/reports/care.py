"""The stored record of what was done for each site's Production."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, SQLColumnExpression, func, select

from siteops_core.backups.models import Backup, Drill, DrillStatus, Reason
from siteops_core.backups.quicksaves.models import Quicksave
from siteops_core.base.context import Context
from siteops_core.billing.reports.changes import Change, changes_of, updates_of
from siteops_core.billing.reports.periods import during
from siteops_core.monitoring.captures.models import Capture
from siteops_core.monitoring.uptime.history import uptime_between
from siteops_core.monitoring.uptime.schemas import History
from siteops_core.sdk import Days
from siteops_core.sites.models import Site
from siteops_core.updates.models import Outcome


@dataclass(frozen=True)
class Care:
    site_id: int
    name: str
    storage: int
    """Bytes, as last measured."""
    updates: int
    undone_updates: int
    changes: Sequence[Change]
    backups: int
    passed_drills: int
    quicksaves: int
    captures: int
    uptime: History


def care_of(ctx: Context, sites: Sequence[Site], days: Days) -> list[Care]:
    ids = [site.production.environment_id for site in sites]

    def counts(environment_id: SQLColumnExpression[int], *conditions: ColumnElement[bool]) -> dict[int, int]:
        counted = select(environment_id, func.count()).where(environment_id.in_(ids), *conditions)
        return dict.fromkeys(ids, 0) | dict(ctx.db.execute(counted.group_by(environment_id)).all())

    backups = counts(Backup.environment_id, during(Backup.created_at, days), Backup.reason != Reason.UNDO)
    drills = counts(Drill.environment_id, during(Drill.created_at, days), Drill.status == DrillStatus.PASSED)
    quicksaves = counts(Quicksave.environment_id, during(Quicksave.created_at, days))
    captures = counts(Capture.environment_id, during(Capture.created_at, days))

    def of(site: Site, environment_id: int) -> Care:
        tried = updates_of(ctx, environment_id, days)
        applied = [each for each in tried if each.status is Outcome.UPDATED]
        return Care(
            site_id=site.site_id,
            name=site.name,
            storage=site.production.storage,
            updates=len(applied),
            undone_updates=sum(each.status is Outcome.ROLLED_BACK for each in tried),
            changes=changes_of(ctx, environment_id, days, applied),
            backups=backups[environment_id],
            passed_drills=drills[environment_id],
            quicksaves=quicksaves[environment_id],
            captures=captures[environment_id],
            uptime=uptime_between(ctx, environment_id, days.first, days.last),
        )

    return list(map(of, sites, ids))

"""Reading the update logs."""

from datetime import datetime
from typing import Any

from sqlalchemy import Select, select
from sqlalchemy.orm import selectinload

from siteops_core.backups.quicksaves.history import compare, find_quicksave
from siteops_core.base.context import Context
from siteops_core.base.errors import NotFound
from siteops_core.base.paging import on_page
from siteops_core.updates.models import Outcome, UpdateLog
from siteops_core.updates.schemas import FullLog, ListedLog
from siteops_core.wordpress.components import ComponentType


def update_logs_of(
    ctx: Context, environment_id: int, since: datetime | None = None, until: datetime | None = None
) -> list[ListedLog]:
    """Newest first. `until` itself is left out."""
    listed = _finished(environment_id)
    listed = listed.where(UpdateLog.finished_at >= since) if since else listed
    listed = listed.where(UpdateLog.finished_at < until) if until else listed
    return [
        ListedLog(
            **_facts(log),
            plugins_changed=_count(log, ComponentType.PLUGIN),
            themes_changed=_count(log, ComponentType.THEME),
        )
        for log in ctx.db.scalars(on_page(ctx, listed))
    ]


def full_log(ctx: Context, environment_id: int, hash_before: str, hash_after: str) -> FullLog:
    before, after = (find_quicksave(ctx, environment_id, each) for each in (hash_before, hash_after))
    between = (UpdateLog.hash_before == before.hash) & (UpdateLog.hash_after == after.hash)
    if (log := ctx.db.scalar(_finished(environment_id).where(between).limit(1))) is None:
        raise NotFound("No update lies between these two quicksaves.")
    return FullLog(**(dict(compare(before, after)) | _facts(log)))


def _finished(environment_id: int) -> Select[UpdateLog]:
    logs = select(UpdateLog).where(UpdateLog.environment_id == environment_id, UpdateLog.finished_at.is_not(None))
    return logs.options(selectinload(UpdateLog.updates)).order_by(UpdateLog.update_log_id.desc())


def _facts(log: UpdateLog) -> dict[str, Any]:
    stored = {name: getattr(log, name) for name in ListedLog.model_fields if hasattr(log, name)}
    return stored | {"created_at": log.finished_at}


def _count(log: UpdateLog, kind: ComponentType) -> int:
    return sum(each.type is kind and each.status is Outcome.UPDATED for each in log.updates)

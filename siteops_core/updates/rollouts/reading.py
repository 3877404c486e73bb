"""Who sees a rollout, and what they see."""

from collections import Counter
from collections.abc import Sequence

from sqlalchemy import ColumnElement, func, select, true

from siteops_core.base.caller import Caller
from siteops_core.base.context import Context
from siteops_core.base.errors import Forbidden, NotFound
from siteops_core.base.web.endpoints import Lookup, finder
from siteops_core.sites.access import reachable
from siteops_core.sites.models import Environment, Site
from siteops_core.updates.models import Update
from siteops_core.updates.rollouts.models import NO_WAVE, Rollout, Status, Target, TargetStatus
from siteops_core.updates.rollouts.schemas import RolloutRecord, TargetRecord


def visible(caller: Caller) -> ColumnElement[bool]:
    if caller.has_all_sites:
        return true()
    is_own = Rollout.user_id == (caller.user_id or 0)
    if not (caller.is_staff or caller.limits.sites):
        return is_own
    reached = select(Environment.environment_id).join(Site).where(reachable(caller)).correlate(None)
    beyond = select(Target.rollout_id).where(Target.environment_id.not_in(reached)).correlate(None)
    is_within = Rollout.rollout_id.not_in(beyond)
    if not caller.is_staff:
        return is_own & is_within
    return is_within if caller.limits.sites else is_own | is_within


def reach_rollout(ctx: Context, rollout_id: int) -> Rollout:
    if rollout := ctx.db.scalar(select(Rollout).where(Rollout.rollout_id == rollout_id, visible(ctx.caller))):
        return rollout
    if ctx.caller.is_admin:
        raise NotFound(f"There is no rollout {rollout_id}.")
    raise Forbidden("There is no such rollout, or it is not yours.")


@finder("rollout_id")
def find_rollout(ctx: Context, lookup: Lookup) -> Rollout:
    return reach_rollout(ctx, lookup.id)


def rollout_record(ctx: Context, rollout: Rollout) -> RolloutRecord:
    return rollout_records(ctx, [rollout])[0]


def rollout_records(ctx: Context, rollouts: Sequence[Rollout]) -> list[RolloutRecord]:
    """Targets that the caller no longer reaches are left out."""
    records = {each.rollout_id: RolloutRecord.model_validate(each) for each in rollouts}
    targets = (
        select(Target.rollout_id, Target.environment_id, Target.wave, Target.status, Target.reason, Update.backup_id)
        .add_columns(Site.site_id, Site.name, Environment.environment)
        .add_columns(func.coalesce(Update.database_changed, False).label("database_changed"))
        .select_from(Target)
        .join(Environment)
        .join(Site)
        .outerjoin(Update, Target.update)
        .where(Target.rollout_id.in_(records), true() if ctx.caller.is_admin else reachable(ctx.caller))
        .order_by(Target.wave == NO_WAVE, Target.wave, Target.target_id)
    )
    for row in ctx.db.execute(targets):
        records[row.rollout_id].targets.append(TargetRecord.model_validate(row))
    for each in records.values():
        each.summary = _summary(each)
    return list(records.values())


def _summary(rollout: RolloutRecord) -> str:
    counts = Counter(each.status for each in rollout.targets)
    if counts.keys() <= {TargetStatus.SKIPPED}:
        verb = "will update" if rollout.status in (Status.PLANNED, Status.RUNNING) else "updated"
        commonest = Counter(each.reason for each in rollout.targets).most_common(1)
        return f"It {verb} nothing: every site is skipped. {commonest[0][0] if commonest else ''}".strip()
    return ", ".join(f"{counts[each]} {each.replace('_', ' ')}" for each in TargetStatus if counts[each]) + "."

"""Updates that need a person."""

from collections.abc import Iterator
from datetime import timedelta

from sqlalchemy import func, select

from siteops_core.base.caller import Right
from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.organization.alerts.kinds import Finding, condition
from siteops_core.organization.alerts.models import Urgency
from siteops_core.sites.findings import found_at, looked_at
from siteops_core.updates.models import Outcome, Update, UpdateLog
from siteops_core.updates.pending.listing import entries_of, needs_a_person
from siteops_core.updates.pending.standing import Standing
from siteops_core.updates.rollouts.models import Rollout, Status

FAILURE_SHOWN_FOR = timedelta(days=7)


@condition("rollout", "Rollout halted", Urgency.HIGH, of_environments=False)
def halted_rollouts(ctx: Context, _: int | None) -> Iterator[Finding]:
    for each in ctx.db.scalars(select(Rollout).where(Rollout.status == Status.HALTED)):
        summary, links = f"Stopped in wave {each.wave}", {"rollout_id": each.rollout_id}
        yield Finding(key=str(each.rollout_id), name=each.name, summary=summary, at=each.updated_at, links=links)


@condition("held_fix", "Security fix held back", Urgency.HIGH, needs=Right.STAFF, of_environments=False)
def held_fixes(ctx: Context, _: int | None) -> Iterator[Finding]:
    return _stuck(ctx, is_urgent=True)


@condition("stuck_update", "Update needs you", Urgency.LOW, needs=Right.STAFF, of_environments=False)
def stuck_updates(ctx: Context, _: int | None) -> Iterator[Finding]:
    return _stuck(ctx, is_urgent=False)


def _stuck(ctx: Context, *, is_urgent: bool) -> Iterator[Finding]:
    for each in entries_of(ctx, Standing(ctx)):
        if each.is_urgent is is_urgent and (why := needs_a_person(each)):
            links = {"rollout_id": each.rollout_id} if each.rollout_id else {}
            yield Finding(key=f"{each.type} {each.slug} {each.version}", name=each.name, summary=why, links=links)


@condition("update", "Update failed", Urgency.HIGH, is_event=True)
def failed_updates(ctx: Context, environment_id: int | None) -> Iterator[Finding]:
    """Those that could not be put back cleanly. The last word on each component counts."""
    recent = select(func.max(Update.update_id)).join(UpdateLog).where(UpdateLog.started_at > now() - FAILURE_SHOWN_FOR)
    is_last = Update.update_id.in_(recent.group_by(UpdateLog.environment_id, Update.type, Update.slug).correlate(None))
    updates = looked_at(environment_id, Update.update_id, Update.slug, Update.reason, UpdateLog.started_at)
    is_wrong = (Update.status == Outcome.FAILED) | (Update.rescue_at.is_not(None) & (Update.rescue_tries > 1))
    for row in ctx.db.execute(updates.join(UpdateLog).join(Update).where(is_last, is_wrong)):
        yield found_at(row, f"{row.slug}: {row.reason or 'It broke off.'}", key=row.update_id, at=row.started_at)

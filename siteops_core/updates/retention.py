"""Deletes the records of updates, rollouts and core runs once they are older than the history that is kept."""

from sqlalchemy import ColumnElement, delete, exists

from siteops_core.base.context import Context
from siteops_core.base.events import subscriber
from siteops_core.base.history import ForgettingHistory
from siteops_core.updates.core_runs.models import CoreRun
from siteops_core.updates.models import Offer, Outcome, Update, UpdateLog
from siteops_core.updates.rollouts.models import Rollout, Status, Target


@subscriber
def forget_old_updates(ctx: Context, event: ForgettingHistory) -> None:
    """A rollout whose release is still offered stays, or the schedule would plan it anew."""
    is_over = Rollout.status.in_([Status.COMPLETED, Status.NOTHING_UPDATED, Status.CANCELLED]) & ~Rollout.reverting
    ctx.db.execute(delete(Rollout).where(Rollout.updated_at < event.before, is_over, ~_is_offered(Rollout)))
    ctx.db.execute(delete(UpdateLog).where(UpdateLog.started_at < event.before, ~UpdateLog.updates.any(_is_needed())))
    ctx.db.execute(delete(CoreRun).where(CoreRun.created_at < event.before))


def _is_needed() -> ColumnElement[bool]:
    may_be_reverted = exists().where(Target.update_id == Update.update_id)
    keeps_the_schedule_off = Update.status.in_([Outcome.ROLLED_BACK, Outcome.FAILED]) & _is_offered(Update)
    return (Update.status == Outcome.STARTED) | may_be_reverted | keeps_the_schedule_off


def _is_offered(of: type[Rollout | Update]) -> ColumnElement[bool]:
    return exists().where(Offer.type == of.type, Offer.slug == of.slug, Offer.version == of.version)

"""Deletes the records of updates, rollouts and core runs once they are older than the history that is kept."""

from sqlalchemy import delete, exists

from siteops_core.base.context import Context
from siteops_core.base.events import subscriber
from siteops_core.base.history import ForgettingHistory
from siteops_core.updates.core_runs.models import CoreRun
from siteops_core.updates.models import Offer, Outcome, Update, UpdateLog
from siteops_core.updates.rollouts.models import Rollout, Status


@subscriber
def forget_old_updates(ctx: Context, event: ForgettingHistory) -> None:
    """An update that is still to be put back stays. So does a rollout whose release the schedule would plan anew."""
    is_open = UpdateLog.updates.any(Update.status == Outcome.STARTED)
    ctx.db.execute(delete(UpdateLog).where(UpdateLog.started_at < event.before, ~is_open))
    is_over = Rollout.status.in_([Status.COMPLETED, Status.NOTHING_UPDATED, Status.CANCELLED]) & ~Rollout.reverting
    is_offered = exists().where(
        Offer.type == Rollout.type, Offer.slug == Rollout.slug, Offer.version == Rollout.version
    )
    ctx.db.execute(delete(Rollout).where(Rollout.updated_at < event.before, is_over, ~is_offered))
    ctx.db.execute(delete(CoreRun).where(CoreRun.created_at < event.before))

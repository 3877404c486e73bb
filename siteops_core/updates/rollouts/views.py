from sqlalchemy import select

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.paging import on_page
from siteops_core.base.web.endpoints import endpoint
from siteops_core.updates.rollouts import statuses
from siteops_core.updates.rollouts.models import Rollout
from siteops_core.updates.rollouts.planning import plan_rollout
from siteops_core.updates.rollouts.reading import rollout_record, rollout_records, visible
from siteops_core.updates.rollouts.schemas import NewRollout, RolloutRecord


@endpoint("POST", "/rollouts", needs=Right.SITES)
def create_rollout(ctx: Context, body: NewRollout) -> RolloutRecord:
    """Plan the rollout of a plugin, theme or core release. No site is changed until it is started."""
    return rollout_record(ctx, plan_rollout(ctx, body))


@endpoint("GET", "/rollouts", needs=Right.SITES)
def list_rollouts(ctx: Context) -> list[RolloutRecord]:
    """The caller's rollouts, or for an administrator all, newest first."""
    own = select(Rollout).where(visible(ctx.caller)).order_by(Rollout.rollout_id.desc())
    return rollout_records(ctx, ctx.db.scalars(on_page(ctx, own)).all())


@endpoint("GET", "/rollouts/{rollout_id}", needs=Right.SITES)
def show_rollout(ctx: Context, rollout: Rollout) -> RolloutRecord:
    """A rollout, with the state of each target."""
    return rollout_record(ctx, rollout)


@endpoint("POST", "/rollouts/{rollout_id}/start", needs=Right.SITES)
def start_rollout(ctx: Context, rollout: Rollout) -> RolloutRecord:
    """Start a planned rollout."""
    statuses.start(ctx, rollout)
    return rollout_record(ctx, rollout)


@endpoint("POST", "/rollouts/{rollout_id}/pause", needs=Right.SITES)
def pause_rollout(ctx: Context, rollout: Rollout) -> RolloutRecord:
    """Pause a rollout. Updates that have begun are finished, and no others start."""
    statuses.pause(ctx, rollout)
    return rollout_record(ctx, rollout)


@endpoint("POST", "/rollouts/{rollout_id}/resume", needs=Right.SITES)
def resume_rollout(ctx: Context, rollout: Rollout) -> RolloutRecord:
    """Continue a paused rollout, or a halted one whose hold has been released."""
    statuses.resume(ctx, rollout)
    return rollout_record(ctx, rollout)


@endpoint("POST", "/rollouts/{rollout_id}/skip", needs=Right.SITES)
def skip_failed_sites(ctx: Context, rollout: Rollout) -> RolloutRecord:
    """Continue a halted rollout without the sites that failed, and release the hold that the halt placed."""
    statuses.skip(ctx, rollout)
    return rollout_record(ctx, rollout)


@endpoint("POST", "/rollouts/{rollout_id}/cancel", needs=Right.SITES)
def cancel_rollout(ctx: Context, rollout: Rollout) -> RolloutRecord:
    """Stop a rollout for good. Sites that were already updated keep the new version."""
    statuses.cancel(ctx, rollout)
    return rollout_record(ctx, rollout)


@endpoint("POST", "/rollouts/{rollout_id}/revert", needs=Right.SITES)
def revert_rollout(ctx: Context, rollout: Rollout) -> RolloutRecord:
    """Cancel a rollout, and put the previous version back on every site that it updated."""
    statuses.revert(ctx, rollout)
    return rollout_record(ctx, rollout)

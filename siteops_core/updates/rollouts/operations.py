"""What a rollout does on one site. A result of None means that it is not the time, and nothing was done."""

from sqlalchemy import select

from siteops_core.jobs.operations import operation
from siteops_core.jobs.scheduling.pausing import is_paused
from siteops_core.jobs.work import Work
from siteops_core.updates import undoing
from siteops_core.updates.operations import UPDATING, install_release
from siteops_core.updates.rollouts.models import Origin, Rollout, Status, Target
from siteops_core.updates.runs import Run
from siteops_core.updates.schemas import Manner, UpdateResult


@operation("rollout-update", locks=UPDATING, repeatable=True)
def update_target(work: Work, rollout_id: int) -> UpdateResult | None:
    rollout, may_go_on = _standing(work, rollout_id)
    if not may_go_on:
        return _wind_up(work, rollout) if work.task.attempt > 1 else None
    manner = Manner(
        batch=f"rollout {rollout_id}",
        with_screenshots=True,
        as_offered=rollout.origin is not Origin.PERSON,
        even_if_switched_off=rollout.include_switched_off,
    )
    result = install_release(work, rollout.release, manner)
    return None if result.is_postponed else result


@operation("rollout-check", repeatable=True)
def check_target(work: Work, rollout_id: int) -> UpdateResult | None:
    _, may_go_on = _standing(work, rollout_id)
    # One that starts again may have been putting its site back.
    return undoing.check_again(work, _update_id(work, rollout_id)) if may_go_on or work.task.attempt > 1 else None


@operation("rollout-revert", repeatable=True)
def revert_target(work: Work, rollout_id: int) -> UpdateResult | None:
    return undoing.revert(work, _update_id(work, rollout_id), "The rollout was reverted.")


def _wind_up(work: Work, rollout: Rollout) -> UpdateResult | None:
    """A task that starts again after a stop puts back what it left half changed, and installs nothing."""
    run = Run(work)
    run.finish()
    return run.result_for(rollout.release)


def _standing(work: Work, rollout_id: int) -> tuple[Rollout, bool]:
    """With whether it may go on."""
    with work.reading() as ctx:
        rollout = ctx.db.get_one(Rollout, rollout_id)
        is_held_back = rollout.origin is Origin.SCHEDULE and is_paused(ctx)
    return rollout, rollout.status is Status.RUNNING and not is_held_back


def _update_id(work: Work, rollout_id: int) -> int:
    with work.reading() as ctx:
        own = (Target.rollout_id == rollout_id) & (Target.environment_id == work.environment.environment_id)
        return ctx.db.scalar(select(Target.update_id).where(own)) or 0

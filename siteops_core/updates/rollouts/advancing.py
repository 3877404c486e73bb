"""Moves rollouts on. All that is known of one is in its rows, so any worker carries on where another has died."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import select
from sqlalchemy.orm import joinedload

from siteops_core.base.caller import ANONYMOUS
from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.deferring import deferred
from siteops_core.base.events import subscriber
from siteops_core.base.leases import Lease
from siteops_core.jobs.claims import TaskFinished
from siteops_core.jobs.models import Task
from siteops_core.jobs.operations import AnyOperation
from siteops_core.jobs.starting import start_job
from siteops_core.sites.models import Environment, SiteStatus
from siteops_core.updates.models import Outcome, Update, UpdateLog
from siteops_core.updates.rollouts import statuses
from siteops_core.updates.rollouts.models import Rollout, Status, Target, TargetStatus
from siteops_core.updates.rollouts.operations import check_target, revert_target, update_target
from siteops_core.updates.rollouts.planning import installs_of
from siteops_core.updates.rules import in_window, rules_of
from siteops_core.updates.schemas import UpdateResult

LOOK_AGAIN_AFTER = timedelta(minutes=1)
_OPERATIONS = {each.name for each in (update_target, check_target, revert_target)}


@deferred("rollout", Rollout.due_at, by=Rollout.rollout_id)
def advance_rollouts(lease: Lease, rollout_id: int) -> None:
    with lease.installation.writing() as ctx:
        rollout = ctx.locked(ctx.db.get_one(Rollout, rollout_id))
        ctx.caller = statuses.owner_of(ctx, rollout)
        _advance(ctx, rollout)


def _advance(ctx: Context, rollout: Rollout) -> None:
    rollout.due_at = now() + LOOK_AGAIN_AFTER
    own = select(Target).where(Target.rollout_id == rollout.rollout_id).order_by(Target.target_id)
    targets = ctx.db.scalars(own.options(joinedload(Target.environment).joinedload(Environment.site))).all()
    if ctx.caller is ANONYMOUS:  # Its owner was deleted, and a job without one would run as the system.
        rollout.reverting = False
        rollout.status = Status.CANCELLED if rollout.status is Status.RUNNING else rollout.status
    if rollout.reverting:
        _revert(ctx, rollout, targets)
    elif rollout.status is not Status.RUNNING:
        rollout.due_at = None
    elif _work_on_wave(ctx, rollout, targets):
        if later := [each.wave for each in targets if each.wave > rollout.wave]:
            rollout.wave, rollout.soak_until, rollout.due_at = min(later), None, now()
        else:
            statuses.complete(ctx, rollout)


def _work_on_wave(ctx: Context, rollout: Rollout, targets: Sequence[Target]) -> bool:
    """Whether it is over."""
    wave = [each for each in targets if each.wave == rollout.wave]
    is_busy = any(each.job_id for each in wave)
    for each in wave:
        if _is_waiting(each) and each.environment.site.status is not SiteStatus.ACTIVE:
            each.status, each.reason = TargetStatus.SKIPPED, "The site has been deleted."
    if waiting := list(filter(_is_waiting, wave)):
        rules = rules_of(ctx, [each.environment for each in waiting])
        ready = [each for each in waiting if in_window(rules[each.environment_id])]
        for each in waiting:
            each.reason = "Waiting for its maintenance window."
        for each in ready:
            each.reason = ""
        # Until one site has taken the release well, they go one at a time, however large the wave is.
        if not _is_proved(ctx, rollout, targets, ready):
            ready = [] if is_busy else ready[:1]
        _start(ctx, rollout, update_target, ready)
    if waiting or is_busy:
        return False
    unchecked = [each for each in wave if each.status is TargetStatus.UPDATED and not each.is_done]
    if not (unchecked and rollout.soak_seconds):
        return True
    rollout.soak_until = rollout.soak_until or now() + timedelta(seconds=rollout.soak_seconds)
    if now() < rollout.soak_until:
        rollout.due_at = rollout.soak_until
    else:
        _start(ctx, rollout, check_target, unchecked)
    return False


def _is_proved(ctx: Context, rollout: Rollout, targets: Sequence[Target], ready: Sequence[Target]) -> bool:
    """A site where it is switched off has not run the release, and speaks only for others like it."""
    updated = {each.environment_id for each in targets if each.status is TargetStatus.UPDATED}
    if not (updated and ready):
        return False
    _, inactive = installs_of(ctx, rollout.release)
    return bool(updated - inactive) or all(each.environment_id in inactive for each in ready)


def _is_waiting(target: Target) -> bool:
    return target.status is TargetStatus.PENDING and not target.job_id


def _revert(ctx: Context, rollout: Rollout, targets: Sequence[Target]) -> None:
    standing = select(Target.update_id).join(Update).where(Target.rollout_id == rollout.rollout_id)
    update_ids = set(ctx.db.scalars(standing.where(Update.status == Outcome.UPDATED)))
    left = [each for each in targets if each.update_id in update_ids and not (each.is_done or each.job_id)]
    _start(ctx, rollout, revert_target, left)
    if not any(each.job_id for each in targets):
        rollout.reverting = False
        statuses.announce(ctx, rollout, "reverted")


def _start(ctx: Context, rollout: Rollout, operation: AnyOperation, targets: Sequence[Target]) -> None:
    if targets:
        job = start_job(ctx, operation, rollout.rollout_id, [each.environment for each in targets])
        for each in targets:
            each.job_id = job.job_id


@subscriber
def note_target_outcome(ctx: Context, event: TaskFinished) -> None:
    """In the transaction that ends the task, so that a failure halts the rollout before another task begins."""
    task = event.task
    if task.job.operation not in _OPERATIONS:
        return
    rollout = ctx.locked(ctx.db.get_one(Rollout, task.job.arguments))
    rollout.due_at = now()
    own = select(Target).where(Target.environment_id == task.environment_id, Target.job_id == task.job_id)
    if (target := ctx.db.scalar(own)) is None:
        return
    target.job_id = None
    if task.ok and task.result is None:
        return
    if task.ok:
        result = UpdateResult.model_validate(task.result)
        target.status, target.reason, target.update_id = TargetStatus(result.status), result.reason, result.update_id
        rollout.version = rollout.version or result.version or None
    else:
        _note_error(ctx, target, task)
    target.is_done = task.job.operation == (revert_target if rollout.reverting else check_target).name
    if target.status in (TargetStatus.ROLLED_BACK, TargetStatus.FAILED):
        statuses.count_failure(ctx, rollout)


def _note_error(ctx: Context, target: Target, task: Task) -> None:
    """The release is not to blame for what went wrong before the site was touched."""
    begun = select(Update.update_id).join(UpdateLog).where(UpdateLog.task_id == task.task_id)
    target.update_id = target.update_id or ctx.db.scalar(begun)
    target.status = TargetStatus.FAILED if target.update_id else TargetStatus.SKIPPED
    target.reason = task.error or ""

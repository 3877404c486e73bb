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
from siteops_core.jobs.scheduling.pausing import is_paused
from siteops_core.jobs.starting import start_job
from siteops_core.organization.users.identity import caller_of
from siteops_core.sites.models import Environment, SiteStatus
from siteops_core.updates.models import Outcome, Update, UpdateLog
from siteops_core.updates.pending.schemas import Blocker
from siteops_core.updates.pending.standing import Standing
from siteops_core.updates.policies import rules_in_force
from siteops_core.updates.rollouts import statuses
from siteops_core.updates.rollouts.models import MOST_MISSED_CHECKS, Origin, Rollout, Status, Target, TargetStatus
from siteops_core.updates.rollouts.operations import check_target, revert_target, update_target
from siteops_core.updates.rollouts.planning import installs_of
from siteops_core.updates.rules import WINDOW_CLOSED, in_window
from siteops_core.updates.schemas import UpdateResult

LOOK_AGAIN_AFTER = timedelta(minutes=1)
_KEPT_BACK: dict[Blocker | None, str] = {
    Blocker.APPROVAL: "A major version needs approval here.",
    Blocker.WAITING: "Its days of waiting are not over.",
}
_OPERATIONS = {each.name for each in (update_target, check_target, revert_target)}


@deferred("rollout", Rollout.due_at, by=Rollout.rollout_id)
def advance_rollouts(lease: Lease, rollout_id: int) -> None:
    with lease.installation.writing() as ctx:
        rollout = ctx.locked(ctx.db.get_one(Rollout, rollout_id))
        ctx.caller = caller_of(ctx, rollout.user_id)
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
    elif rollout.origin is Origin.SCHEDULE and is_paused(ctx):
        return
    elif _work_on_wave(ctx, rollout, targets):
        if later := [each.wave for each in targets if each.wave > rollout.wave]:
            rollout.wave, rollout.soak_until, rollout.due_at = min(later), None, now()
        else:
            statuses.complete(ctx, rollout, targets)


def _work_on_wave(ctx: Context, rollout: Rollout, targets: Sequence[Target]) -> bool:
    """Whether it is over."""
    wave = [each for each in targets if each.wave == rollout.wave]
    is_busy = any(each.job_id for each in wave)
    for each in wave:
        if _is_waiting(each) and each.environment.site.status is not SiteStatus.ACTIVE:
            each.status, each.reason = TargetStatus.SKIPPED, "The site has been deleted."
    waiting = list(filter(_is_waiting, wave))
    ready = _in_their_windows(ctx, rollout, _still_allowed(ctx, rollout, waiting))
    unchecked = [each for each in wave if each.status is TargetStatus.UPDATED and not each.is_done]
    unchecked = unchecked if rollout.soak_seconds else []
    if ready:
        _, inactive = installs_of(ctx, rollout.release)
        # Until one site has come through its soak, they go one at a time, however large the wave is.
        if not _speak_for([each for each in targets if has_proved(rollout, each)], ready, inactive):
            is_verdict_due = is_busy or _speak_for(unchecked, ready, inactive)
            ready = [] if is_verdict_due else [min(ready, key=lambda each: each.environment_id in inactive)]
        _start(ctx, rollout, update_target, ready)
    if ready or is_busy:
        return False
    if not unchecked:
        return not any(map(_is_waiting, waiting))
    rollout.soak_until = rollout.soak_until or now() + timedelta(seconds=rollout.soak_seconds)
    if now() < rollout.soak_until:
        rollout.due_at = rollout.soak_until
    else:
        rollout.soak_until = None
        _start(ctx, rollout, check_target, unchecked)
    return False


def _still_allowed(ctx: Context, rollout: Rollout, waiting: list[Target]) -> list[Target]:
    """A wait or a need for approval may have been set since the schedule planned it. The site joins again later."""
    if not waiting or rollout.origin is not Origin.SCHEDULE:
        return waiting
    standing, (versions, _) = Standing(ctx), installs_of(ctx, rollout.release)
    release = standing.release((rollout.type, rollout.slug, rollout.version or ""))
    for each in waiting:
        [group] = standing.judge(release, versions.get(each.environment_id, ""), "", [each.environment_id])
        if reason := _KEPT_BACK.get(group.blocked_by):
            each.status, each.reason, each.ended_at = TargetStatus.SKIPPED, reason, None
    return list(filter(_is_waiting, waiting))


def _in_their_windows(ctx: Context, rollout: Rollout, waiting: Sequence[Target]) -> list[Target]:
    """The schedule does not keep the fleet waiting for one site's window. That site joins again when it opens."""
    if not waiting:
        return []
    rules = rules_in_force(ctx, Environment.environment_id.in_([each.environment_id for each in waiting]))
    for each in waiting:
        if in_window(rules.of(each.environment_id)):
            each.reason = ""
        elif rollout.origin is Origin.SCHEDULE:
            each.status, each.reason, each.ended_at = TargetStatus.SKIPPED, WINDOW_CLOSED, None
        else:
            each.reason = "Waiting for its maintenance window."
    return [each for each in waiting if not each.reason]


def has_proved(rollout: Rollout, target: Target) -> bool:
    is_checked = target.is_done and target.missed_checks < MOST_MISSED_CHECKS
    return target.status is TargetStatus.UPDATED and (is_checked or not rollout.soak_seconds)


def _speak_for(tried: Sequence[Target], ready: Sequence[Target], inactive: set[int]) -> bool:
    """Staging does not speak for production, nor a site where it is switched off for one that runs it."""

    def weight(target: Target) -> int:
        return 0 if target.environment_id in inactive else 1 + target.environment.is_production

    return bool(tried) and max(map(weight, tried)) >= max(map(weight, ready))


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
        is_scheduled = rollout.origin is Origin.SCHEDULE and operation is update_target
        environments = [each.environment for each in targets]
        job = start_job(ctx, operation, rollout.rollout_id, environments, is_scheduled=is_scheduled)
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
    target.ended_at = now()
    is_check = task.job.operation == check_target.name
    target.is_done = task.job.operation == (revert_target if rollout.reverting else check_target).name
    if task.ok:
        result = UpdateResult.model_validate(task.result)
        target.status, target.update_id = TargetStatus(result.status), result.update_id
        target.reason = result.reason or result.notes
        rollout.version = rollout.version or result.version or None
    else:
        _note_error(ctx, target, task, is_check and not rollout.reverting)
    if target.status in (TargetStatus.ROLLED_BACK, TargetStatus.FAILED):
        statuses.count_failure(ctx, rollout)


def _note_error(ctx: Context, target: Target, task: Task, is_check: bool) -> None:
    """The release is to blame only if it was judged and found bad, not for a lost connection or a full disk."""
    begun = select(Update.update_id).join(UpdateLog).where(UpdateLog.task_id == task.task_id)
    target.update_id = target.update_id or ctx.db.scalar(begun)
    update, target.reason = ctx.db.get(Update, target.update_id or 0), task.error or ""
    if update and update.status is Outcome.ROLLED_BACK:
        target.status, target.reason = TargetStatus.ROLLED_BACK, update.reason
    elif (update and update.is_to_blame) or task.job.operation == revert_target.name:
        target.status = TargetStatus.FAILED
    elif is_check:
        target.missed_checks += 1
        target.is_done = target.missed_checks >= MOST_MISSED_CHECKS
        target.reason = f"It could not be checked again after its update. {task.error}"
    else:
        target.status = TargetStatus.UPDATED if update and update.status is Outcome.UPDATED else TargetStatus.SKIPPED

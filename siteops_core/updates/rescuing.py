"""An update whose task ended with the site half changed is put back by jobs of its own, until one succeeds."""

from datetime import datetime
from typing import Protocol

from sqlalchemy import select, update

from siteops_core.backups.quicksaves.taking import save_and_sync, take_quicksave
from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.copying import SealingBackup
from siteops_core.base.deferring import deferred, retry_at
from siteops_core.base.events import subscriber
from siteops_core.base.leases import Lease
from siteops_core.base.mail import Mail
from siteops_core.jobs.claims import TaskEnding
from siteops_core.jobs.models import Job, Lane, Task, TaskState
from siteops_core.jobs.operations import Operation, operation
from siteops_core.jobs.starting import start_job
from siteops_core.jobs.work import Work
from siteops_core.organization.users.operator import alert_operator
from siteops_core.sites.models import Environment, SiteStatus
from siteops_core.updates.models import Outcome, Update, UpdateLog
from siteops_core.updates.rollouts.models import Target, TargetStatus
from siteops_core.updates.runs import sentence
from siteops_core.updates.schemas import UpdateResult
from siteops_core.updates.undoing import put_back_unfinished

ALERT_AT_TRY = 4
LONGEST_PAUSE = 300
KEEPS_TRYING = "SiteOps keeps trying to put it back."


class Left(Protocol):
    """The row of a change that is still to be put back."""

    rescue_at: datetime | None
    rescue_tries: int


@operation("put-back-update", lane=Lane.COMMAND, repeatable=True)
def rescue(work: Work, _: None) -> None:
    take_quicksave(work, even_if_broken=True)  # Someone may have begun to mend the site by hand.
    for each in put_back_unfinished(work):
        work.say(sentence(UpdateResult.model_validate(each)))
        if each.status is Outcome.ROLLED_BACK:
            with work.writing() as ctx:
                mended = update(Target).filter_by(update_id=each.update_id, status=TargetStatus.FAILED)
                ctx.db.execute(mended.values(status=TargetStatus.ROLLED_BACK, reason=each.reason))
    save_and_sync(work)


@deferred("put-back-update", Update.rescue_at, by=Update.update_id)
def try_rescue(lease: Lease, update_id: int) -> None:
    with lease.installation.writing() as ctx:
        left = ctx.locked(ctx.db.get_one(Update, update_id))
        environment = ctx.db.get_one(Environment, left.log.environment_id)
        if left.status is not Outcome.STARTED or environment.site.status is not SiteStatus.ACTIVE:
            left.rescue_at = None
            return
        subject = f"An update of {left.slug} on {environment.label} broke off"
        alert = Mail(subject, [f"{left.reason} {_undo_point(left)} {KEEPS_TRYING}".strip()])
        start_rescue(ctx, rescue, left, environment, alert)


def start_rescue(
    ctx: Context, rescuing: Operation[None, None], left: Left, environment: Environment, alert: Mail
) -> None:
    """One more try, unless the last is still under way. The operator gets `alert` when several have failed."""
    left.rescue_at = retry_at(left.rescue_tries, LONGEST_PAUSE)
    open_tasks = select(Task.task_id).join(Job).where(Task.state != TaskState.DONE, Job.operation == rescuing.name)
    if ctx.db.scalar(open_tasks.where(Task.environment_id == environment.environment_id).limit(1)):
        return
    start_job(ctx, rescuing, None, [environment])
    left.rescue_tries += 1
    if left.rescue_tries == ALERT_AT_TRY:
        alert_operator(ctx, alert)


@subscriber
def hand_over_what_is_left(ctx: Context, event: TaskEnding) -> None:
    task = event.task
    if task.ok:
        return
    ctx.db.execute(update(UpdateLog).filter_by(task_id=task.task_id, finished_at=None).values(finished_at=now()))
    here = select(Update).join(UpdateLog).where(UpdateLog.environment_id == task.environment_id)
    for left in ctx.db.scalars(here.where(Update.task_id == task.task_id, Update.status == Outcome.STARTED)).all():
        left.rescue_at = left.rescue_at or now()
        task.error = " ".join(filter(None, [task.error, left.reason, _undo_point(left), KEEPS_TRYING]))


@subscriber
def put_nothing_back_after_a_restore(ctx: Context, _: SealingBackup) -> None:
    """The site has moved on since, and would get the files of the day of the backup."""
    reason = "It was under way when this installation was backed up, so its outcome is not known."
    ended = {"status": Outcome.FAILED, "reason": reason, "was_interrupted": True, "rescue_at": None}
    ctx.db.execute(update(Update).filter_by(status=Outcome.STARTED).values(ended))


def _undo_point(left: Update) -> str:
    return f"The site may be partly updated. Quicksave {left.log.hash_before} has its files as they were."

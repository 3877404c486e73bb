"""What every worker does so that no crash leaves a job started for ever."""

from datetime import timedelta

from sqlalchemy import delete, select, update

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.copying import SealingBackup
from siteops_core.base.events import subscriber
from siteops_core.base.installation import Installation
from siteops_core.base.recurring import chore, recurring
from siteops_core.jobs import claims, locks
from siteops_core.jobs.models import Job, Lane, Task, TaskState, WorkerPresence
from siteops_core.jobs.queues import Queues, enqueue
from siteops_core.jobs.settings import JobSettings

LOST_AFTER = timedelta(seconds=3)
SECOND = timedelta(seconds=1)


@chore(every=SECOND)
def end_expired_leases(installation: Installation) -> None:
    with installation.reading() as ctx:
        expired = ctx.db.scalars(select(Task).where(Task.state == TaskState.RUNNING, Task.lease_until < now())).all()
    for each in expired:
        with installation.writing() as ctx:
            task = claims.still_held(ctx, each)
            if task and task.lease_until == each.lease_until:
                claims.interrupt(ctx, task)


@chore(every=SECOND)
def requeue_lost_tasks(installation: Installation) -> None:
    """A queued task is lost if its queue is empty: a process died before sending it, or just after taking it."""
    is_overdue = (Task.state == TaskState.QUEUED) & (Task.queued_at < now() - LOST_AFTER)
    with installation.reading() as ctx:
        queues = ctx.db.execute(select(Task.queue, Task.lane).where(is_overdue).distinct()).all()
    for name, lane in queues:
        if installation.part(Queues).get(name, lane).is_empty():
            with installation.writing() as ctx:
                lost = update(Task).where(is_overdue, Task.queue == name, Task.lane == lane).values(queued_at=now())
                enqueue(ctx, ctx.db.scalars(lost.returning(Task)))


@chore(every=SECOND)
def wake_forgotten_tasks(installation: Installation) -> None:
    with installation.reading() as ctx:
        names = locks.free_but_awaited(ctx)
    if names:
        with installation.writing() as ctx:
            locks.wake(ctx, names)


@recurring("purge-jobs", every=timedelta(hours=1))
def purge_jobs(installation: Installation) -> None:
    """Delete old jobs with their output, and lookups, such as a viewed file, after an hour."""
    kept = timedelta(days=installation.configured(JobSettings).keep_jobs_days)
    is_lookup = Job.job_id.in_(select(Task.job_id).where(Task.lane == Lane.LOOKUP))
    is_old = (Job.finished_at < now() - kept) | (is_lookup & (Job.finished_at < now() - timedelta(hours=1)))
    while True:
        with installation.writing() as ctx:
            ctx.db.execute(delete(WorkerPresence).where(WorkerPresence.seen_at < now() - timedelta(days=1)))
            batch = ctx.db.scalars(select(Job.job_id).where(is_old).limit(100)).all()
            if not batch:
                return
            ctx.db.execute(delete(Job).where(Job.job_id.in_(batch)))


@subscriber
def never_run_after_a_restore(ctx: Context, _: SealingBackup) -> None:
    """Not even what is repeatable: an update would begin by putting back the files of the day of the backup."""
    spent = {"state": TaskState.RUNNING, "lease_until": now(), "attempt": claims.MOST_ATTEMPTS}
    ctx.db.execute(update(Task).where(Task.state != TaskState.DONE).values(spent))
    ctx.db.execute(delete(WorkerPresence))

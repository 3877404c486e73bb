"""What every worker does so that no crash leaves a job started for ever."""

from datetime import timedelta

from sqlalchemy import delete, select, update

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.copying import SealingBackup
from siteops_core.base.events import subscriber
from siteops_core.base.installation import Installation
from siteops_core.base.leases import Keeper, LeaseRow, is_leased
from siteops_core.base.queues import Queues
from siteops_core.base.recurring import chore, recurring
from siteops_core.jobs import claims, locks
from siteops_core.jobs.models import Job, Lane, Task, TaskState, WorkerPresence
from siteops_core.jobs.queues import queue_name
from siteops_core.jobs.settings import JobSettings

LOST_AFTER = timedelta(seconds=3)
_IS_ORPHAN = (Task.state == TaskState.RUNNING) & ~is_leased(claims.LEASED_AS, Task.task_id)


@chore(every=timedelta(seconds=1))
def end_expired_leases(installation: Installation) -> None:
    installation.part(Keeper).free_the_dead()
    with installation.reading() as ctx:
        orphans = ctx.db.scalars(select(Task).where(_IS_ORPHAN)).all()
    for each in orphans:
        with installation.writing() as ctx:
            if task := claims.still_held(ctx, each):
                claims.interrupt(ctx, task, "its worker died or stopped answering")


@chore(every=LOST_AFTER)
def requeue_lost_tasks(installation: Installation) -> None:
    """A process may die before it sends a message, or just after taking one. A lock's release may go unnoticed."""
    with installation.reading() as ctx:
        queued = select(Task.task_id, Task.queue, Task.lane, Task.priority).where(Task.state == TaskState.QUEUED)
        overdue = ctx.db.execute(queued.where(Task.queued_at < now() - LOST_AFTER)).all()
        freed = locks.free_but_awaited(ctx)
    queues = installation.part(Queues)
    waiting = {name: queues.get(name).waiting() for name in {queue_name(each.queue, each.lane) for each in overdue}}
    for task_id, queue, lane, priority in overdue:
        if (task_id,) not in waiting[name := queue_name(queue, lane)]:
            queues.get(name).put(task_id, priority=priority)
    if freed:
        with installation.writing() as ctx:
            locks.wake(ctx, freed)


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
    spent = {"state": TaskState.RUNNING, "attempt": claims.MOST_ATTEMPTS}
    ctx.db.execute(update(Task).where(Task.state != TaskState.DONE).values(spent))
    ctx.db.execute(delete(WorkerPresence))
    ctx.db.execute(delete(LeaseRow))

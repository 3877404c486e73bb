"""Starting and cancelling jobs."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import update

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.secrets import random_token
from siteops_core.jobs.claims import announce_end, touch
from siteops_core.jobs.locks import environment_lock, scheduled_lock, server_lock
from siteops_core.jobs.models import Job, JobStatus, Lane, Priority, Task, TaskState
from siteops_core.jobs.operations import Arguments, Operation
from siteops_core.jobs.queues import enqueue
from siteops_core.sites.models import DEFAULT_QUEUE, Environment

SMALL_JOB = 3
"""A job with no more targets than this goes ahead of the fleet-wide runs in its lane."""


def start_job(
    ctx: Context,
    operation: Operation[Arguments, Any],
    arguments: Arguments,
    targets: Sequence[Environment | None],
    *,
    also_locking: Sequence[Environment] = (),
    is_scheduled: bool = False,
    gives_way: bool = False,
) -> Job:
    """One task for each target, which the caller must be known to reach; None is a task on no environment.

    Work that `gives_way` goes last in its lane, and leaves threads free on each worker. Work that `is_scheduled` does
    that in the background lane, and leaves room on each server too. `also_locking` names environments that each task
    uses besides its own, as a copy does its source.
    """
    job = Job(
        token=random_token(32),
        user_id=ctx.caller.user_id,
        operation=operation.name,
        arguments=operation.arguments.dump_python(arguments, mode="json", by_alias=True, round_trip=True),
        total=len(targets),
        remaining=len(targets),
        status=JobStatus.STARTED if targets else JobStatus.COMPLETED,
        finished_at=None if targets else now(),
    )
    lane = Lane.BACKGROUND if is_scheduled else operation.lane
    priority = Priority.SMALL if len(targets) <= SMALL_JOB else Priority.FLEET_WIDE
    if is_scheduled or gives_way:
        priority = Priority.AUTOMATIC
    tasks = []
    for target in targets:
        locks = {environment_lock(name, each) for name in operation.locks for each in (target, *also_locking) if each}
        task = Task(job=job, lane=lane, priority=int(priority), label="", queue=DEFAULT_QUEUE)
        if target:
            task.site_id, task.environment_id = target.site_id, target.environment_id
            task.label, task.queue = target.label, target.site.queue
            locks.add(server_lock(lane, target))
            if is_scheduled:
                locks.add(scheduled_lock(target))
        task.locks = sorted(locks)
        tasks.append(task)
    ctx.db.add_all([job, *tasks])
    ctx.db.flush()
    enqueue(ctx, tasks)
    return job


def cancel_job(ctx: Context, job: Job) -> None:
    """Tasks that have not begun end now. A worker ends the running ones, with their remote processes."""
    touch(ctx, job.job_id).status = JobStatus.CANCELLED
    drop_unbegun_tasks(ctx, job.job_id, "Cancelled.", "cancelled")


def drop_unbegun_tasks(ctx: Context, job_id: int, error: str, error_code: str) -> None:
    job = touch(ctx, job_id)
    not_begun = Task.state.in_([TaskState.QUEUED, TaskState.WAITING])
    end = update(Task).where(Task.job_id == job_id, not_begun)
    ended = ctx.db.scalars(
        end.values(state=TaskState.DONE, error=error, error_code=error_code, finished_at=now()).returning(Task)
    ).all()
    job.remaining -= len(ended)
    if not job.remaining:
        job.finished_at = job.finished_at or now()
        job.status = JobStatus.COMPLETED if job.status is JobStatus.STARTED else job.status
    for task in ended:
        announce_end(ctx, task)

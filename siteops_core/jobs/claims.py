"""A task's way from queued to done. Whoever changes a job and its tasks locks the job first, with `touch`."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import structlog
from sqlalchemy import delete, select, update

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.events import Subscriber
from siteops_core.jobs import locks
from siteops_core.jobs.models import Job, JobStatus, Output, Task, TaskState
from siteops_core.jobs.operations import Operation
from siteops_core.jobs.queues import enqueue

log = structlog.get_logger()
MOST_ATTEMPTS = 3
LEASED_AS = "task"


@dataclass(frozen=True)
class Outcome:
    error: str | None = None
    error_code: str | None = None
    exit_code: int | None = None
    result: Any = None


@dataclass(frozen=True)
class TaskEnding:
    """Published just before `TaskFinished`. Only its subscribers may add to `task.error`."""

    task: Task


@dataclass(frozen=True)
class TaskFinished:
    """Published once for each task, however it ended. `task.job.remaining` is 0 for the last one."""

    task: Task


def touch(ctx: Context, job_id: int) -> Job:
    raised = update(Job).where(Job.job_id == job_id).values(revision=Job.revision + 1).returning(Job)
    return ctx.db.scalars(raised, execution_options={"populate_existing": True}).one()


def claim(ctx: Context, task_id: int) -> Task | None:
    """None if another worker has it, if it was cancelled, or if it must wait for a lock."""
    task = ctx.db.scalar(select(Task).where(Task.task_id == task_id, Task.state == TaskState.QUEUED).with_for_update())
    if task is None:
        return None
    woken_for, task.waits_for = task.waits_for, locks.acquire(ctx, task)
    if task.waits_for:
        task.state = TaskState.WAITING
        if woken_for and woken_for != task.waits_for:
            locks.wake(ctx, [woken_for])
        return None
    task.state, task.started_at = TaskState.RUNNING, now()
    task.attempt += 1
    return task


def still_held(ctx: Context, claimed: Task) -> Task | None:
    """The task in this transaction, unless its lease ran out and it was given up or handed on."""
    job = touch(ctx, claimed.job_id)
    same_attempt = (Task.task_id == claimed.task_id) & (Task.attempt == claimed.attempt)
    task = ctx.db.scalar(select(Task).where(same_attempt, Task.state == TaskState.RUNNING).with_for_update())
    if task:
        task.job = job
    return task


def save_output(ctx: Context, task: Task, text: str, progress: dict[str, Any] | None) -> None:
    if text:
        ctx.db.add(Output(job_id=task.job_id, task_id=task.task_id, text=text))
    if progress is not None:
        task.job.progress = progress


def finish(ctx: Context, task: Task, outcome: Outcome) -> None:
    task.state, task.finished_at = TaskState.DONE, now()
    task.ok, task.exit_code, task.result = outcome.error is None, outcome.exit_code, outcome.result
    task.error, task.error_code = outcome.error, outcome.error_code
    job = task.job
    job.remaining -= 1
    if not job.remaining:
        job.finished_at = now()
        job.status = JobStatus.COMPLETED if job.status is JobStatus.STARTED else job.status
    locks.release(ctx, task)
    announce_end(ctx, task)


def announce_end(ctx: Context, task: Task) -> None:
    """A subscriber's fault must not undo the ending, or the task would hold its locks for ever."""
    ctx.db.flush()
    for event, each in product((TaskEnding, TaskFinished), ctx.installation.declared.all(Subscriber)):
        if each.event is event:
            try:
                with ctx.db.begin_nested():
                    each.handle(ctx, event(task))
            except Exception:
                log.exception("a subscriber failed on the end of a task", task_id=task.task_id)


def interrupt(ctx: Context, task: Task, cause: str) -> None:
    operation = ctx.installation.declared.find(Operation, task.job.operation)
    if operation and operation.repeatable and task.attempt < MOST_ATTEMPTS and task.job.status is JobStatus.STARTED:
        ctx.db.execute(delete(Output).where(Output.task_id == task.task_id))
        task.state, task.queued_at = TaskState.QUEUED, now()
        locks.release(ctx, task)
        enqueue(ctx, [task])
    else:
        said = f"Interrupted: {cause} while this was running. It may be partly done, and was not run again."
        finish(ctx, task, Outcome(said, "interrupted"))

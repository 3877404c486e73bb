"""Reading a job's outcome, and waiting for it."""

import time
from collections import defaultdict
from collections.abc import Mapping
from contextlib import closing

from sqlalchemy import select
from sqlalchemy.orm import undefer

from siteops_core.base.context import Context
from siteops_core.base.errors import Problem
from siteops_core.base.paging import on_page
from siteops_core.jobs.models import Job, JobStatus, Output, Task, TaskState
from siteops_core.jobs.operations import Arguments, Operation, Result
from siteops_core.jobs.schemas import JobState, Queued, TargetResult, TaskRecord
from siteops_core.jobs.settings import JobSettings
from siteops_core.jobs.starting import start_job
from siteops_core.jobs.watching import Watcher
from siteops_core.sites.models import Environment


def job_state(ctx: Context, job: Job) -> JobState:
    state = JobState(status=job.status, token=job.token, job_id=job.job_id, progress=job.progress)
    if job.status is JobStatus.STARTED:
        return state
    tasks = ctx.db.scalars(select(Task).where(Task.job_id == job.job_id).order_by(Task.task_id)).all()
    printed: defaultdict[int, list[str]] = defaultdict(list)
    pieces = select(Output.task_id, Output.text).where(Output.job_id == job.job_id).order_by(Output.output_id)
    for task_id, text in ctx.db.execute(pieces):
        printed[task_id].append(text)
    if len(tasks) == 1:
        state.response = "".join(printed[tasks[0].task_id])
    else:
        state.response = "\n".join(_part(task, "".join(printed[task.task_id])) for task in tasks)
    state.results = [TargetResult.model_validate(task) for task in tasks]
    operation = ctx.installation.declared.find(Operation, job.operation)
    for task, result in zip(tasks, state.results, strict=True):
        result.report = task.result if operation and operation.reports else None
        result.error = result.error if task.state is TaskState.DONE else "Cancelled."
    state.ok = all(task.ok for task in tasks)
    return state


def task_records(ctx: Context, job: Job, task_ids: list[int] | None) -> list[TaskRecord]:
    tasks = select(Task).where(Task.job_id == job.job_id).order_by(Task.task_id)
    operation = ctx.installation.declared.find(Operation, job.operation)
    records = []
    for task in ctx.db.scalars(on_page(ctx, tasks.where(Task.task_id.in_(task_ids)) if task_ids else tasks)).all():
        state = task.state if task.state in (TaskState.RUNNING, TaskState.DONE) else "waiting"
        facts = {"task_id": task.task_id, "job_id": job.job_id, "name": task.label, "state": str(state)}
        if task_ids:
            pieces = select(Output.text).where(Output.task_id == task.task_id).order_by(Output.output_id)
            facts["output"] = "".join(ctx.db.scalars(pieces))
            facts["report"] = task.result if operation and operation.reports else None
        records.append(TaskRecord.model_validate(dict(TargetResult.model_validate(task)) | facts))
    return records


def _part(task: Task, output: str) -> str:
    lines = [f"== {task.label} ==", output.removesuffix("\n"), task.error]
    return "".join(f"{line}\n" for line in lines if line)


def wait_for(ctx: Context, job: Job, seconds: float | None = None) -> Job:
    """Commits first. If too many are waiting already, it refuses before that, so a job that is new never starts."""
    seconds = seconds or ctx.installation.configured(JobSettings).wait_seconds
    deadline, token = time.monotonic() + seconds, job.token
    with closing(ctx.installation.part(Watcher).watch(job)) as watch:
        while job.status is JobStatus.STARTED:
            ctx.call_out()
            if not watch.wait(deadline - time.monotonic()):
                message = f"The job is not done after {seconds:g} seconds. It goes on: follow it at /my-jobs/{token}."
                raise Problem(message, code="job_timeout", status=504, extra={"token": token})
    return job


def answer(ctx: Context, job: Job, *, in_background: bool) -> JobState | Queued:
    """The reply of a `calls_out` endpoint that starts a job and takes `async`."""
    if in_background or ctx.caller.in_dashboard:
        return Queued(token=job.token)
    return job_state(ctx, wait_for(ctx, job))


def result_of(
    ctx: Context,
    operation: Operation[Arguments, Result],
    arguments: Arguments,
    target: Environment | None,
    *,
    statuses: Mapping[str, int] | None = None,
) -> Result:
    """Have a worker run it, and wait. A failure is a 502, unless `statuses` gives another for its code."""
    job = wait_for(ctx, start_job(ctx, operation, arguments, [target]))
    task = ctx.db.scalars(select(Task).where(Task.job_id == job.job_id).options(undefer(Task.result))).one()
    if task.ok:
        return operation.result.validate_python(task.result)
    if statuses and task.error_code and task.error_code in statuses:
        raise Problem(task.error or "", code=task.error_code, status=statuses[task.error_code])
    raise Problem(task.error or "Cancelled.", code="cli_error", status=502)

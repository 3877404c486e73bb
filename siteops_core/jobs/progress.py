"""What is running, and how far it has come."""

from collections.abc import Collection, Sequence
from datetime import timedelta
from typing import Annotated

from pydantic import Field
from sqlalchemy import ColumnElement, exists, func, select
from sqlalchemy.orm import undefer

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.schemas import Input, OptionalId, Reply, UnixTime
from siteops_core.jobs.access import listed_jobs
from siteops_core.jobs.models import Job, JobStatus, Lane, Task, TaskState
from siteops_core.jobs.operations import operation
from siteops_core.jobs.work import Work
from siteops_core.organization.users.models import User

MOST_FINISHED = 100
LISTEN_FOR = timedelta(minutes=10)


class RunningJob(Reply):
    process_id: int
    """The job's id."""
    token: str | None
    """For `/my-jobs`. Null if the job is someone else's."""
    command: str
    target: str
    """The one environment, or how many there are."""
    status: JobStatus
    failed: int
    """How many targets have failed so far. Those that were cancelled have not."""
    started_by: str
    """A user's name, or empty for the system."""
    percentage: int
    created_at: UnixTime
    completed_at: UnixTime | None


class JobSummary(RunningJob):
    code: str
    """The shell code, if that is what it runs."""


class JobPeriod(Input):
    hours: Annotated[int, Field(ge=1, le=100_000)] = 1
    """How long ago a job may have ended. At most 100 ended jobs are listed."""
    before: OptionalId = None
    """Only ended jobs with a lower `process_id`, to get the next 100."""


class FleetRun(Reply):
    pid: int
    """The job's id."""
    command: str
    args: str
    """The beginning of the code, for freeform code."""
    target: str
    running: bool
    completed: int
    """Those that failed count too."""
    failed: int
    total: int
    percent: float
    parallel: int
    """Tasks at work now."""
    started_at: UnixTime
    elapsed_seconds: int
    elapsed: str
    eta: str
    """The time left at the pace so far. Empty until a first target is done."""


class FinishedTarget(Reply):
    site: str
    exit_code: int
    timestamp: UnixTime


class FleetRunDetail(FleetRun):
    completed_sites: list[FinishedTarget]
    pending_sites: list[str]


_HAS_FAILED = (Task.state == TaskState.DONE) & ~Task.ok & Task.error_code.is_distinct_from("cancelled")


def running_jobs(ctx: Context, period: JobPeriod) -> list[RunningJob]:
    shown = select(Job).where(~exists().where(Task.job_id == Job.job_id, Task.lane == Lane.LOOKUP))
    shown = shown.where(listed_jobs(ctx))
    ended = shown.where(Job.finished_at > now() - timedelta(hours=period.hours))
    ended = ended.order_by(Job.job_id.desc()).limit(MOST_FINISHED)
    if period.before:
        return _described(ctx, ctx.db.scalars(ended.where(Job.job_id < period.before)).all())
    return _described(ctx, {*ctx.db.scalars(shown.where(Job.finished_at.is_(None))), *ctx.db.scalars(ended)})


def job_summary(ctx: Context, job: Job) -> JobSummary:
    [described] = _described(ctx, [job])
    return JobSummary(**dict(described), code=job.arguments or "" if job.operation == "run-code" else "")


def _described(ctx: Context, jobs: Collection[Job]) -> list[RunningJob]:
    starters = select(User.user_id, User.name).where(User.user_id.in_({job.user_id or 0 for job in jobs}))
    names = {row.user_id: row.name for row in ctx.db.execute(starters)}
    tally = select(Task.job_id, func.min(Task.label), func.count().filter(_HAS_FAILED))
    rows = ctx.db.execute(tally.where(Task.job_id.in_([job.job_id for job in jobs])).group_by(Task.job_id)).all()
    labels, failures = {job_id: label for job_id, label, _ in rows}, {job_id: failed for job_id, _, failed in rows}
    return [
        RunningJob(
            process_id=job.job_id,
            token=job.token if job.user_id == ctx.caller.user_id else None,
            command=job.operation,
            target=labels.get(job.job_id, "") if job.total == 1 else f"{job.total} environments",
            status=job.status,
            failed=failures.get(job.job_id, 0),
            started_by=names.get(job.user_id, "Deleted user") if job.user_id else "",
            percentage=int(_percent(job.total - job.remaining, job.total)),
            created_at=job.created_at,
            completed_at=job.finished_at,
        )
        for job in sorted(jobs, key=lambda job: -job.job_id)
    ]


def fleet_runs(ctx: Context, chosen: ColumnElement[bool]) -> list[FleetRun]:
    counted = select(
        Task.job_id,
        func.count().filter(Task.state == TaskState.DONE),
        func.count().filter(_HAS_FAILED),
        func.count().filter(Task.state == TaskState.RUNNING),
    )
    counts = {job_id: rest for job_id, *rest in ctx.db.execute(counted.join(Job).where(chosen).group_by(Task.job_id))}
    jobs = ctx.db.scalars(select(Job).where(chosen).options(undefer(Job.arguments)).order_by(Job.job_id.desc()))
    return [_fleet_run(job, *counts.get(job.job_id, [0, 0, 0])) for job in jobs]


def in_detail(run: FleetRun, tasks: Sequence[Task]) -> FleetRunDetail:
    finished = [
        FinishedTarget(site=task.label, exit_code=task.exit_code or int(not task.ok), timestamp=task.finished_at)
        for task in tasks
        if task.finished_at
    ]
    return FleetRunDetail(
        **dict(run),
        completed_sites=sorted(finished, key=lambda each: each.timestamp),
        pending_sites=[task.label for task in tasks if not task.finished_at],
    )


def _fleet_run(job: Job, completed: int, failed: int, parallel: int) -> FleetRun:
    elapsed = ((job.finished_at or now()) - job.created_at).total_seconds()
    return FleetRun(
        pid=job.job_id,
        command=job.operation,
        args=job.arguments[:200] if job.operation == "run-code" and job.arguments else "",
        target=f"{job.total} environment{'' if job.total == 1 else 's'}",
        running=job.status is JobStatus.STARTED,
        completed=completed,
        failed=failed,
        total=job.total,
        percent=round(_percent(completed, job.total), 1),
        parallel=parallel,
        started_at=job.created_at,
        elapsed_seconds=int(elapsed),
        elapsed=as_duration(elapsed),
        eta=as_duration(elapsed / completed * (job.total - completed)) if completed else "",
    )


def _percent(completed: int, total: int) -> float:
    return 100 * completed / total if total else 100


def as_duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60}h {minutes % 60}m"
    return f"{minutes}m {rest}s" if minutes else f"{rest}s"


@operation("listen-processes", lane=Lane.LOOKUP, locks=())
def listen(work: Work, _: None) -> None:
    until, told = now() + LISTEN_FOR, set[str]()
    while now() < until:
        with work.reading() as ctx:
            lines = [job.model_dump_json() for job in reversed(running_jobs(ctx, JobPeriod()))]
        for line in lines:
            if line not in told:
                work.say(line)
        told = set(lines)
        work.cancelled.wait(0.5)
        work.stop_if_cancelled()

from typing import Literal

from sqlalchemy import select

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import NotFound
from siteops_core.base.schemas import Count, Reply
from siteops_core.base.web.endpoints import Trait, endpoint
from siteops_core.jobs.models import Job, JobStatus, Task
from siteops_core.jobs.progress import (
    FleetRun,
    FleetRunDetail,
    JobPeriod,
    RunningJob,
    fleet_runs,
    in_detail,
    listen,
    running_jobs,
)
from siteops_core.jobs.schemas import Queued
from siteops_core.jobs.starting import cancel_job, start_job

MOST_LISTENERS = 4


class Killed(Reply):
    status: Literal["killed", "cleaned"]
    """`cleaned` if it had already ended."""


@endpoint("GET", "/running", needs=Right.LOGIN, traits=Trait.BY_SITE)
def list_running(ctx: Context, query: JobPeriod) -> list[RunningJob]:
    """The caller's jobs that run or ended lately, newest first. An administrator gets everyone's."""
    return running_jobs(ctx, query)


@endpoint("GET", "/progress", needs=Right.ADMIN)
def list_progress(ctx: Context) -> list[FleetRun]:
    """The jobs now running on more than one environment, each with an estimate of the time left."""
    return fleet_runs(ctx, (Job.status == JobStatus.STARTED) & (Job.total > 1))


@endpoint("GET", "/progress/{pid}", needs=Right.ADMIN, patterns={"pid": "[0-9]+"})
def get_progress(ctx: Context, pid: Count) -> FleetRunDetail:
    """One job's progress, with the targets that are done and those that are not."""
    for run in fleet_runs(ctx, Job.job_id == pid):
        return in_detail(run, ctx.db.scalars(select(Task).where(Task.job_id == pid).order_by(Task.task_id)).all())
    raise NotFound(f"There is no job {pid}.")


@endpoint("DELETE", "/progress/{pid}", needs=Right.ADMIN, patterns={"pid": "[0-9]+"})
def kill_run(ctx: Context, pid: Count) -> Killed:
    """Cancel anyone's job, which also ends its processes on the sites."""
    job = ctx.db.get(Job, pid)
    if job is None or ctx.locked(job).status is not JobStatus.STARTED:
        return Killed(status="cleaned")
    cancel_job(ctx, job)
    return Killed(status="killed")


@endpoint("POST", "/listen-processes", needs=Right.ADMIN, logged=False)
def listen_to_processes(ctx: Context) -> Queued:
    """Start a job that, for ten minutes, prints a JSON line for each change in `GET /running`. Stream it."""
    listening = select(Job).filter_by(operation=listen.name, status=JobStatus.STARTED).order_by(Job.job_id.desc())
    # Each listener holds a worker's thread, so the oldest give way.
    for job in ctx.db.scalars(listening.offset(MOST_LISTENERS - 1)).all():
        cancel_job(ctx, job)
    return Queued(token=start_job(ctx, listen, None, [None]).token)

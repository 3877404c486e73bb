from pyramid.response import Response
from sqlalchemy import select

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import NotFound
from siteops_core.base.web.endpoints import Lookup, Trait, endpoint, finder
from siteops_core.jobs.access import own_jobs
from siteops_core.jobs.models import Job
from siteops_core.jobs.progress import JobSummary, job_summary
from siteops_core.jobs.results import job_state, task_records
from siteops_core.jobs.schemas import JobState, TaskChoice, TaskRecord
from siteops_core.jobs.starting import cancel_job
from siteops_core.jobs.streaming import JobEvents

TOKEN = "[A-Za-z0-9]+"


@finder("job_token")
def find_own_job(ctx: Context, lookup: Lookup) -> Job:
    if job := ctx.db.scalar(select(Job).where(Job.token == lookup.value, own_jobs(ctx))):
        return job
    raise NotFound("You have no job with this token.")


@finder("job_id")
def find_any_job(ctx: Context, lookup: Lookup) -> Job:
    wanted = select(Job).where((Job.job_id == lookup.id) | (Job.token == lookup.value))
    if ctx.caller.is_admin and (job := ctx.db.scalar(wanted)):
        return job
    raise NotFound("There is no such job.")


@endpoint(
    "GET",
    "/my-jobs/{job_token}",
    needs=Right.LOGIN,
    patterns={"job_token": TOKEN},
    traits=Trait.SECRET | Trait.BY_SITE | Trait.ANY_SCOPE,
)
def get_my_job(ctx: Context, job: Job) -> JobState:
    """One of the caller's jobs. It is `started` while it waits for a worker, too."""
    return job_state(ctx, job)


@endpoint(
    "GET",
    "/my-jobs/{job_token}/tasks",
    needs=Right.LOGIN,
    patterns={"job_token": TOKEN},
    traits=Trait.SECRET | Trait.BY_SITE | Trait.ANY_SCOPE,
)
def list_my_jobs_tasks(ctx: Context, job: Job, query: TaskChoice) -> list[TaskRecord]:
    """Which of a job's environments are waiting, running and done."""
    return task_records(ctx, job, query.task_ids)


@endpoint(
    "GET",
    "/my-jobs/{job_token}/summary",
    needs=Right.LOGIN,
    patterns={"job_token": TOKEN},
    traits=Trait.SECRET | Trait.BY_SITE | Trait.ANY_SCOPE,
)
def summarise_my_job(ctx: Context, job: Job) -> JobSummary:
    """What a job runs, who started it and when."""
    return job_summary(ctx, job)


@endpoint(
    "DELETE",
    "/my-jobs/{job_token}",
    needs=Right.LOGIN,
    patterns={"job_token": TOKEN},
    traits=Trait.BY_SITE | Trait.ANY_SCOPE,
)
def cancel_my_job(ctx: Context, job: Job) -> JobState:
    """Cancel a job, which also ends its processes on the sites."""
    cancel_job(ctx, job)
    return job_state(ctx, job)


@endpoint(
    "GET",
    "/my-jobs/{job_token}/stream",
    needs=Right.LOGIN,
    patterns={"job_token": TOKEN},
    media_type="text/event-stream",
    traits=Trait.SECRET | Trait.BY_SITE | Trait.ANY_SCOPE,
)
def stream_my_job(ctx: Context, job: Job) -> Response:
    """A job's progress and output as Server-Sent Events, from its beginning. The last event is the finished job."""
    headers = [("Content-Type", "text/event-stream"), ("Cache-Control", "no-cache"), ("X-Accel-Buffering", "no")]
    return Response(app_iter=JobEvents(ctx.installation, job), headerlist=headers)


@endpoint("GET", "/jobs/{job_id}", needs=Right.ADMIN, patterns={"job_id": TOKEN}, traits=Trait.SECRET)
def get_job(ctx: Context, job: Job) -> JobState:
    """Any user's job, by its id or token."""
    return job_state(ctx, job)

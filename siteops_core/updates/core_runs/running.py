"""A run of our own: one safe update of core on each environment, whose endings are the run's results."""

from sqlalchemy import insert, select

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest
from siteops_core.base.events import subscriber
from siteops_core.jobs.claims import TaskFinished
from siteops_core.jobs.commands.schemas import DryRun
from siteops_core.jobs.commands.targets import dry_run_of, named_targets
from siteops_core.jobs.models import JobStatus, Task
from siteops_core.jobs.operations import operation
from siteops_core.jobs.starting import start_job
from siteops_core.jobs.work import Failed, Work
from siteops_core.sites.access import reachable_environments
from siteops_core.sites.models import PRODUCTION, Environment
from siteops_core.updates.core_runs.models import CoreResult, CoreRun, Ending, RunStatus
from siteops_core.updates.core_runs.results import counted_as, name_in_runs, result_row
from siteops_core.updates.core_runs.schemas import NewRun, PostedResult, RunOptions, RunStarted
from siteops_core.updates.health import LOADING, LOADING_ADMIN, check_health
from siteops_core.updates.models import Outcome
from siteops_core.updates.one_site_first import start_one_site_first
from siteops_core.updates.operations import UPDATING, install_release, went_wrong
from siteops_core.updates.runs import UNFIT
from siteops_core.updates.schemas import Release
from siteops_core.wordpress.components import ComponentType
from siteops_core.wordpress.inventory.places import places
from siteops_core.wordpress.versions import version_key

_STAGE_BY_WORDS = {
    f"{LOADING}:": "boot",
    f"{LOADING_ADMIN}:": "boot",
    "but the version is": "version",
    "upgrader": "update",
    "answers with status": "http",
    "New in the error log": "render",
    ", at its end:": "render",
    "error page": "render",
    "page is blank": "render",
    "page:": "http",
    "Page /": "http",
}


def start_run(ctx: Context, new: NewRun) -> RunStarted | DryRun:
    targets = named = named_targets(ctx, new)
    if targets is None:
        able = (Environment.core != "") & (Environment.address != "") & (Environment.protocol != "ftp")
        fleet = reachable_environments(ctx.caller).where(Environment.environment == PRODUCTION, able)
        targets = list(ctx.db.scalars(fleet.order_by(Environment.visits, Environment.environment_id)))
    if new.dry_run:
        return dry_run_of(targets)
    if not targets:
        raise BadRequest("No Production environment had WordPress when it was last synced.", code="no_targets")
    start = start_job if new.probe else start_one_site_first
    job = start(ctx, update_core, RunOptions(version=new.version, probe=new.probe), targets)
    run = CoreRun(
        job_id=job.job_id,
        status=RunStatus.RUNNING,
        target="production" if named is None else "chosen",
        flags="probe" if new.probe else "",
        version_requested=new.version or "latest",
        version_resolved=new.version or "",
        total=len(targets),
    )
    ctx.db.add(run)
    ctx.db.flush()
    return RunStarted(token=job.token, core_update_run_id=run.core_update_run_id)


@operation("core-update", locks=UPDATING, repeatable=True)
def update_core(work: Work, options: RunOptions) -> PostedResult:
    """A failure's code is its action and stage, which is all that outlasts the task beside its message."""
    before = work.environment.core
    if options.probe:
        if reason := check_health(work, work.connection).why_unfit():
            raise Failed(reason, code=f"probed:{_stage(reason)}")
        work.say("It is fit to be updated.")
        return PostedResult(result=Ending.OK, action="probed", core_before=before, core_after=before)
    done = install_release(work, Release(type=ComponentType.CORE, version=options.version))
    if went_wrong(done) or done.reason.startswith(UNFIT):
        raise Failed(done.reason, code=f"{done.status}:{_stage(done.reason)}")
    before = done.version_before or before
    after = done.version if done.status is Outcome.UPDATED else before
    return PostedResult(result=Ending.OK, action=done.status, reason=done.reason, core_before=before, core_after=after)


def _stage(reason: str) -> str:
    return next((stage for words, stage in _STAGE_BY_WORDS.items() if words in reason), "")


@subscriber
def store_result(ctx: Context, finished: TaskFinished) -> None:
    """The job is locked, so no other task of it changes the counts meanwhile."""
    task, job = finished.task, finished.task.job
    if job.operation != update_core.name:
        return
    run = ctx.db.scalars(select(CoreRun).where(CoreRun.job_id == job.job_id)).one()
    place = next(iter(places(ctx, Environment.environment_id == task.environment_id).values()), None)
    posted = _ending(task, place.core if place else "")
    posted.site = name_in_runs(place) if place else task.label
    ctx.db.execute(insert(CoreResult), [result_row(run, posted, place)])
    count = f"{counted_as(posted)}_count"
    setattr(run, count, getattr(run, count) + 1)
    if counted_as(posted) == "updated":
        run.version_resolved = max(run.version_resolved, posted.core_after, key=version_key)
    run.duration_seconds = int((now() - run.created_at).total_seconds())
    if not job.remaining:
        run.status = RunStatus.CANCELLED if job.status is JobStatus.CANCELLED else RunStatus.COMPLETED


def _ending(task: Task, core: str) -> PostedResult:
    if task.ok:
        return PostedResult.model_validate(task.result)
    action, colon, stage = (task.error_code or "").partition(":")
    untouched = task.error_code == "cancelled" and task.started_at is None
    return PostedResult(
        result=Ending.OK if untouched else Ending.FAIL,
        action="skipped" if untouched else action if colon else "failed",
        stage="ssh" if task.error_code == "unreachable" else stage,
        reason=task.error or "",
        exit_code=task.exit_code,
        core_before=core,
        core_after=core,
    )

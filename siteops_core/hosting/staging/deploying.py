"""A deploy that was asked of a provider is a copy like any other, with its locks and its check for newer data."""

from sqlalchemy import select

from siteops_core.base.context import Context
from siteops_core.base.errors import Conflict
from siteops_core.hosting.actions import begin
from siteops_core.hosting.connections import host_of, remote_id
from siteops_core.hosting.models import ProviderAction
from siteops_core.hosting.pushing import PUSH
from siteops_core.hosting.schemas import Started
from siteops_core.hosting.staging.copying import start_copies
from siteops_core.hosting.staging.schemas import Forceable
from siteops_core.hosting.steps import NotYet, Turn, step
from siteops_core.jobs.models import Task, TaskState
from siteops_core.sites.models import Environment


def start_deploy(ctx: Context, command: str, source: Environment, target: Environment, *, force: bool) -> Started:
    site = target.site
    host = host_of(ctx, site, *PUSH)
    remote_id(site)
    action = ProviderAction(
        provider=host.driver.slug,
        provider_id=host.provider_id,
        site_id=site.site_id,
        command=command,
        name=site.name,
        plan={"source_id": source.environment_id, "target_id": target.environment_id, "force": force},
        occupies=f"deploy:{site.site_id}",
        steps=["copy", "copied"],
    )
    return begin(ctx, action, f"Copying {source.label} to {target.label}.")


@step("copy")
def start_copy(turn: Turn) -> None:
    action = turn.held()
    source, target = (turn.ctx.db.get(Environment, action.plan[key]) for key in ("source_id", "target_id"))
    if not (source and target):
        raise Conflict("The source or the target has been removed.")
    job = start_copies(turn.ctx, {target: source}, Forceable(force=action.plan["force"]))
    action.plan, action.provider_key = {**action.plan, "job_id": job.job_id}, job.token


@step("copied")
def await_copy(turn: Turn) -> None:
    task = turn.ctx.db.scalars(select(Task).filter_by(job_id=turn.action.plan["job_id"])).one()
    if task.state is not TaskState.DONE:
        raise NotYet(f"Copying to {task.label}.")
    if not task.ok:
        raise Conflict(task.error or "Cancelled.", code=task.error_code or "copy_failed")

"""Decides, as each site ends, whether the rest of a job goes on."""

from sqlalchemy import select

from siteops_core.base.context import Context
from siteops_core.base.events import subscriber
from siteops_core.fleet.components.changing import BROKE_SITE, change_component
from siteops_core.fleet.components.models import OpenChange
from siteops_core.fleet.components.schemas import Order
from siteops_core.fleet.reporting import record_failure
from siteops_core.jobs.claims import TaskFinished
from siteops_core.jobs.starting import drop_unbegun_tasks
from siteops_core.updates.one_site_first import FirstSiteEnded


@subscriber
def judge_first_site(ctx: Context, ended: FirstSiteEnded) -> None:
    """A site that was lost in mid-change may have been broken by it."""
    task = ended.task
    if task.job.operation != change_component.name:
        return
    if task.ok:
        ended.went_well = (task.result or {}).get("changed") or None
    elif task.error_code == BROKE_SITE or ctx.db.scalar(select(OpenChange).filter_by(task_id=task.task_id)):
        ended.went_well = False


@subscriber
def halt_after_a_bad_package(ctx: Context, event: TaskFinished) -> None:
    task = event.task
    if task.job.operation != change_component.name or task.ok or task.started_at is None:
        return
    order = Order.model_validate(task.job.arguments)
    record_failure(ctx, task, f"{order.verb} the {order.component.name}")
    if task.error_code == BROKE_SITE and (order.package or order.activate):
        drop_unbegun_tasks(ctx, task.job_id, f"Not run: it went wrong on {task.label}.", "cancelled")

"""The undo point of a destructive step, which is named however the step fails, a killed worker included."""

from siteops_core.activity.models import Action
from siteops_core.activity.recording import record
from siteops_core.base.context import Context
from siteops_core.base.events import subscriber
from siteops_core.jobs.claims import TaskFinished
from siteops_core.jobs.operations import CHANGING
from siteops_core.jobs.work import Work
from siteops_core.sites.details import merge_details
from siteops_core.sites.models import Environment
from siteops_core.staging.recording import subject_of
from siteops_core.staging.surveys import Side

LOCKS = (CHANGING,)
_UNDER_WAY = "change_under_way"


def take_undo_point(work: Work, target: Side) -> str:
    return "TEMPORARY"


def about_to_change(work: Work, undo_point: str) -> None:
    with work.writing() as ctx:
        environment = ctx.db.get_one(Environment, work.environment.environment_id)
        merge_details(ctx, environment, {_UNDER_WAY: {"task_id": work.task.task_id, "undo_point": undo_point}})


@subscriber
def name_undo_point(ctx: Context, finished: TaskFinished) -> None:
    task = finished.task
    if not any(lock.startswith(f"{CHANGING}:") for lock in task.locks):
        return
    environment = ctx.db.get(Environment, task.environment_id or 0)
    change = environment.details.get(_UNDER_WAY) if environment else None
    if not (environment and isinstance(change, dict) and change.get("task_id") == task.task_id):
        return
    merge_details(ctx, environment, {}, remove=[_UNDER_WAY])
    if not task.ok:
        task.error = f"{task.error} The undo point is {change.get('undo_point')}."
        said = f"Changing {environment.label} failed. {task.error}"
        record(ctx, subject_of(environment), Action.FAILED, said, site_id=environment.site_id)

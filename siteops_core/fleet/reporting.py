"""Says what became of one site's part of a job, in its output and in the activity log."""

from datetime import datetime

from siteops_core.base.context import Context
from siteops_core.jobs.models import Task
from siteops_core.jobs.work import Work
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.sites.models import Environment, Site


def record_outcome(work: Work, action: Action, did: str) -> None:
    target = work.environment
    work.say(f"{did}.")
    with work.writing() as ctx:
        facts = {"job_id": work.task.job_id, "environment": target.environment}
        record(ctx, target.site.subject, action, f"{did} on {target.label}", **facts)


def record_failure(ctx: Context, task: Task, attempt: str) -> None:
    if site := ctx.db.get(Site, task.site_id or 0):
        said = f"Could not {attempt} on {task.label}"
        record(ctx, site.subject, Action.FAILED, said, job_id=task.job_id, error=task.error)


def note_if_stale(work: Work, since: datetime) -> list[str]:
    with work.reading() as ctx:
        synced_at = ctx.db.get_one(Environment, work.environment.environment_id).synced_at
    return [] if synced_at and synced_at >= since else ["The inventory does not show this change yet. Sync the site."]

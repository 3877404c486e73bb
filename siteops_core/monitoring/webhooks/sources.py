"""The events that come from the activity log and from jobs."""

from sqlalchemy import select

from siteops_core.base.context import Context
from siteops_core.base.events import subscriber
from siteops_core.jobs.claims import TaskFinished
from siteops_core.jobs.models import JobStatus, Lane, Task
from siteops_core.monitoring.webhooks.audiences import Audience
from siteops_core.monitoring.webhooks.emitting import emit, queue_for, subscribers_to
from siteops_core.organization.activity.recording import Recorded
from siteops_core.providers.registry import has_third_party_plugins

MOST_FAILURES_LISTED = 100
_ENTRY_FIELDS = (
    *("activity_log_id", "user_id", "action"),
    *("entity_type", "entity_id", "entity_name", "description"),
)


@subscriber
def emit_activity(ctx: Context, recorded: Recorded) -> None:
    entry = recorded.activity
    event = f"activity.{entry.entity_type}.{entry.action}"
    if subscribers := subscribers_to(ctx, event):
        ctx.db.flush()
        data = {name: getattr(entry, name) for name in _ENTRY_FIELDS} | {"context": entry.context or {}}
        queue_for(ctx, subscribers, event, data, Audience(activity_log_id=entry.activity_log_id))


@subscriber
def emit_end_of_job(ctx: Context, finished: TaskFinished) -> None:
    job = finished.task.job
    if job.remaining or finished.task.lane is Lane.LOOKUP:
        return
    is_wanted = any(subscribers_to(ctx, f"job.{ending}") for ending in ("succeeded", "failed", "cancelled"))
    if job.operation == "plugin-event" or not (is_wanted or ctx.installation.part(has_third_party_plugins)):
        return
    # A cancel ends many tasks at once, and each of them finds that none remains.
    if ctx.db.info.get((__name__, job.job_id)):
        return
    ctx.db.info[__name__, job.job_id] = True
    failures = select(Task.site_id, Task.environment_id, Task.exit_code, Task.error_code)
    failed = ctx.db.execute(failures.where(Task.job_id == job.job_id, ~Task.ok).order_by(Task.task_id)).all()
    if job.user_id is None and not failed:
        return
    ending = "cancelled" if job.status is JobStatus.CANCELLED else "failed" if failed else "succeeded"
    data = {
        "job_id": job.job_id,
        "token": job.token if job.user_id else None,
        "operation": job.operation,
        "total": job.total,
        "failed": len(failed),
        "failures": [row._asdict() for row in failed[:MOST_FAILURES_LISTED]],
    }
    emit(ctx, f"job.{ending}", data, Audience(job.user_id, administrators=job.user_id is None))

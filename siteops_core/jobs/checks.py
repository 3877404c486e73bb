from datetime import timedelta

from sqlalchemy import func, select

from siteops_core.base.checks import Unwell, check
from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.installation import Installation
from siteops_core.base.leases import LeaseSettings
from siteops_core.jobs.models import Task, TaskState, WorkerPresence
from siteops_core.sites.ingest.client import PendingReport
from siteops_core.sites.models import DEFAULT_QUEUE, Site


def served_queues(ctx: Context) -> list[str]:
    """The queue of each worker that is running."""
    lately = now() - timedelta(seconds=ctx.installation.configured(LeaseSettings).lease_seconds)
    return list(ctx.db.scalars(select(WorkerPresence.queue).where(WorkerPresence.seen_at > lately)))


@check("worker")
def check_workers(installation: Installation) -> str:
    with installation.reading() as ctx:
        served = served_queues(ctx)
        needed = {DEFAULT_QUEUE, *ctx.db.scalars(select(Site.queue).distinct())}
    if unserved := sorted(needed.difference(served)):
        commands = " and ".join(f"`siteops worker --queue {queue}`" for queue in unserved)
        raise Unwell(f"none is running for the queue {', '.join(unserved)}. Start {commands}.")
    return f"{len(served)} running."


@check("queue")
def check_queue(installation: Installation) -> str:
    with installation.reading() as ctx:
        pending = ctx.db.scalar(select(func.count()).where(Task.state.in_([TaskState.QUEUED, TaskState.WAITING])))
        unsent = ctx.db.scalar(select(func.count()).where(PendingReport.attempts > 0))
    if unsent:
        raise Unwell(f"{unsent} results have not reached the service. Check that it runs at SITEOPS_INTERNAL_URL.")
    return f"{pending} tasks waiting."

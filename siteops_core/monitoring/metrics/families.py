"""What is measured. All of it is read from the database, so any service process gives the same answer."""

from collections.abc import Iterator
from datetime import timedelta

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from pydantic_core import from_json
from sqlalchemy import Select, func, select

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.counting import Counts, Total
from siteops_core.base.events import subscriber
from siteops_core.base.leases import LeaseSettings
from siteops_core.base.mail.outbox import OutgoingMail
from siteops_core.jobs.claims import TaskFinished
from siteops_core.jobs.models import Task, TaskState, WorkerPresence
from siteops_core.jobs.scheduling.models import Turn
from siteops_core.jobs.scheduling.overdue import is_overdue
from siteops_core.organization.alerts.models import Alert
from siteops_core.sites.ingest.client import PendingReport

COUNTED = {
    "requests": "Requests answered.",
    "request_seconds": "Time spent answering requests.",
    "tasks": "Tasks that have ended.",
    "vendor_errors": "Vendor calls that failed.",
}


@subscriber
def count_task(ctx: Context, event: TaskFinished) -> None:
    task = event.task
    outcome = "ok" if task.ok else task.error_code if task.error_code in ("cancelled", "interrupted") else "failed"
    ctx.installation.part(Counts).add("tasks", operation=task.job.operation, outcome=outcome or "")


class Families:
    """A collector, as prometheus-client calls it."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx

    def collect(self) -> Iterator[Metric]:
        ctx = self._ctx
        counters = {name: CounterMetricFamily(f"siteops_{name}", meaning) for name, meaning in COUNTED.items()}
        for total in ctx.db.scalars(select(Total).where(Total.name.in_(COUNTED))):
            counters[total.name].add_sample(f"siteops_{total.name}_total", from_json(total.labels), total.value)
        yield from counters.values()

        unfinished = Task.state.in_([TaskState.QUEUED, TaskState.WAITING, TaskState.RUNNING])
        yield self._count(
            "queue_depth", "Tasks that have not ended.", select(Task.queue, Task.lane, Task.state).where(unfinished)
        )
        yield self._queue_age()
        lately = now() - timedelta(seconds=ctx.installation.configured(LeaseSettings).lease_seconds)
        yield self._count(
            "workers", "Workers alive.", select(WorkerPresence.queue).where(WorkerPresence.seen_at > lately)
        )
        yield self._count("overdue", "Environments with overdue work.", select(Turn.schedule).where(is_overdue(ctx)))
        yield self._count("alerts", "Open alerts.", select(Alert.kind, Alert.severity).filter_by(cleared_at=None))
        yield self._count("unsent_mail", "Mails whose delivery has failed.", select().where(OutgoingMail.attempts > 0))
        yield self._count(
            "kept_reports", "Results that the service has not taken.", select().where(PendingReport.attempts > 0)
        )

    def _count(self, name: str, meaning: str, labels: Select[*tuple[object, ...]]) -> Metric:
        columns = labels.selected_columns
        gauge = GaugeMetricFamily(f"siteops_{name}", meaning, labels=columns.keys())
        for *values, count in self._ctx.db.execute(labels.add_columns(func.count()).group_by(*columns)):
            gauge.add_metric([str(value) for value in values], count)
        return gauge

    def _queue_age(self) -> Metric:
        gauge = GaugeMetricFamily(
            "siteops_queue_age_seconds", "The longest wait for a thread.", labels=["queue", "lane"]
        )
        oldest = select(Task.queue, Task.lane, func.min(Task.queued_at)).where(Task.state == TaskState.QUEUED)
        for queue, lane, since in self._ctx.db.execute(oldest.group_by(Task.queue, Task.lane)):
            gauge.add_metric([queue, lane], (now() - since).total_seconds())
        return gauge

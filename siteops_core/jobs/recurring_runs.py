"""Runs recurring tasks. Periods are counted from the epoch, so a daily one is due at midnight UTC."""

from datetime import UTC, datetime, timedelta
from typing import Any

import requests
import structlog
from sqlalchemy import false, select, update

from siteops_core.base.clock import now
from siteops_core.base.installation import Installation
from siteops_core.base.leases import Lease, is_leased
from siteops_core.base.recurring import RecurringTask, recurring
from siteops_core.jobs.models import RecurringRun
from siteops_core.jobs.settings import JobSettings

log = structlog.get_logger()
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
RETRY_AFTER = timedelta(minutes=30)
LEASED_AS = "recurring"
_RUNS = select(*RecurringRun.__table__.c, is_leased(LEASED_AS, RecurringRun.name).label("is_running"))


def period_start(task: RecurringTask) -> datetime:
    moment = now()
    return moment - (moment - EPOCH) % task.every


def due_tasks(installation: Installation) -> list[RecurringTask]:
    with installation.reading() as ctx:
        runs = {run.name: run for run in ctx.db.connection().execute(_RUNS)}
    return [task for task in installation.declared.all(RecurringTask) if _is_due(task, runs.get(task.name))]


def _is_due(task: RecurringTask, run: Any) -> bool:
    """Once in each period, and again if its worker died midway, or a while after it failed."""
    if run is None or run.started_at is None:
        return True
    if run.is_running:
        return False
    has_ended = run.finished_at and run.finished_at >= run.started_at
    has_failed = run.error and has_ended and run.finished_at < now() - RETRY_AFTER
    return bool(run.started_at < period_start(task) or not has_ended or has_failed)


def run_recurring(
    installation: Installation, task: RecurringTask, *, even_if_done: bool = False
) -> RecurringRun | None:
    """None if it is running elsewhere, or has already run in this period."""
    this, error = RecurringRun.name == task.name, ""
    with Lease(installation, LEASED_AS, task.name) as lease:
        with installation.writing() as ctx:
            last = select(*RecurringRun.__table__.c, false().label("is_running")).where(this)
            if not (lease.take(ctx) and (even_if_done or _is_due(task, ctx.db.execute(last).first()))):
                return None
            ctx.db.merge(RecurringRun(name=task.name, started_at=now()))
        try:
            task.run(installation)
        except Exception as failure:
            log.exception("a recurring task failed", task=task.name)
            error = f"{type(failure).__name__}: {failure}"[:1000]
        with installation.writing() as ctx:
            lease.release(ctx)
            ended = update(RecurringRun).where(this).values(finished_at=now(), error=error)
            return ctx.db.scalar(ended.returning(RecurringRun))


@recurring("heartbeat", every=timedelta(minutes=1))
def call_heartbeat(installation: Installation) -> None:
    """Fetch HEARTBEAT_URL, if it is set."""
    if url := installation.configured(JobSettings).heartbeat_url:
        try:
            requests.get(url, timeout=10).raise_for_status()
        except requests.RequestException as error:
            # The library's message would repeat the address, which is often a secret.
            raise ConnectionError(f"HEARTBEAT_URL did not answer with success ({type(error).__name__}).") from None

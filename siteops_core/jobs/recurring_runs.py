"""Runs recurring tasks. Periods are counted from the epoch, so a daily one is due at midnight UTC."""

import threading
from datetime import UTC, datetime, timedelta

import requests
import structlog
from sqlalchemy import ColumnElement, select, update

from siteops_core.base.clock import now
from siteops_core.base.database import upsert
from siteops_core.base.installation import Installation
from siteops_core.base.recurring import RecurringTask, recurring
from siteops_core.jobs.claims import lease_end
from siteops_core.jobs.models import RecurringRun
from siteops_core.jobs.settings import JobSettings

log = structlog.get_logger()
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def period_start(task: RecurringTask) -> datetime:
    moment = now()
    return moment - (moment - EPOCH) % task.every


def due_tasks(installation: Installation) -> list[RecurringTask]:
    """Those not yet run in their present period, and those whose worker died midway."""
    with installation.reading() as ctx:
        runs = {run.name: run for run in ctx.db.scalars(select(RecurringRun))}

    def is_due(task: RecurringTask) -> bool:
        run = runs.get(task.name)
        if run is None or run.started_at is None:
            return True
        return run.lease_until < now() if run.lease_until else run.started_at < period_start(task)

    return [task for task in installation.declared.all(RecurringTask) if is_due(task)]


def run_recurring(
    installation: Installation, task: RecurringTask, *, even_if_done: bool = False
) -> RecurringRun | None:
    """None if it is running elsewhere, or has already run in this period."""
    this = update(RecurringRun).where(RecurringRun.name == task.name)
    with installation.writing() as ctx:
        ctx.db.execute(upsert(ctx.db, RecurringRun).values(name=task.name).on_conflict_do_nothing())
        claim = this.where(_claimable(task, even_if_done)).values(started_at=now(), lease_until=lease_end(ctx))
        if ctx.db.scalar(claim.returning(RecurringRun.name)) is None:
            return None
    done, error = threading.Event(), ""
    keeper = threading.Thread(target=_keep_lease, args=(installation, task, done), daemon=True)
    keeper.start()
    try:
        task.run(installation)
    except Exception as failure:
        log.exception("a recurring task failed", task=task.name)
        error = f"{type(failure).__name__}: {failure}"[:1000]
    finally:
        done.set()
        keeper.join()
    with installation.writing() as ctx:
        return ctx.db.scalar(this.values(finished_at=now(), lease_until=None, error=error).returning(RecurringRun))


def _claimable(task: RecurringTask, even_if_done: bool) -> ColumnElement[bool]:
    idle: ColumnElement[bool] = RecurringRun.lease_until.is_(None)
    if not even_if_done:
        idle &= RecurringRun.started_at.is_(None) | (RecurringRun.started_at < period_start(task))
    return idle | (RecurringRun.lease_until < now())


def _keep_lease(installation: Installation, task: RecurringTask, done: threading.Event) -> None:
    while not done.wait(installation.configured(JobSettings).lease_seconds / 4):
        try:
            with installation.writing() as ctx:
                ctx.db.execute(
                    update(RecurringRun).where(RecurringRun.name == task.name).values(lease_until=lease_end(ctx))
                )
        except Exception:
            log.exception("a lease could not be renewed", task=task.name)


@recurring("heartbeat", every=timedelta(minutes=1))
def call_heartbeat(installation: Installation) -> None:
    """Fetch HEARTBEAT_URL, if it is set."""
    if url := installation.configured(JobSettings).heartbeat_url:
        try:
            requests.get(url, timeout=10).raise_for_status()
        except requests.RequestException as error:
            # The library's message would repeat the address, which is often a secret.
            raise ConnectionError(f"HEARTBEAT_URL did not answer with success ({type(error).__name__}).") from None

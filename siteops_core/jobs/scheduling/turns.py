"""Starts scheduled work when its turn comes, and notes how it ended."""

from datetime import datetime, timedelta

import structlog
from sqlalchemy import ColumnElement, null, select, update
from sqlalchemy.orm import contains_eager

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.database import upsert
from siteops_core.base.events import subscriber
from siteops_core.base.installation import Installation
from siteops_core.base.recurring import recurring
from siteops_core.jobs.claims import TaskFinished
from siteops_core.jobs.models import Job, Lane
from siteops_core.jobs.scheduling.models import Turn
from siteops_core.jobs.scheduling.pausing import PAUSED, may_start_changes
from siteops_core.jobs.scheduling.schedules import Schedule
from siteops_core.jobs.scheduling.settings import ScheduleSettings
from siteops_core.jobs.starting import start_job
from siteops_core.organization.alerts.raising import clear
from siteops_core.sites.models import Environment, Site

log = structlog.get_logger()
ENROLLED_AT_ONCE = 2000
STARTED_AT_ONCE = 200
BATCHES_A_MINUTE = 10
RETRY_AFTER = timedelta(hours=2)


@recurring("start-scheduled-work", every=timedelta(minutes=1))
def start_scheduled_work(installation: Installation) -> None:
    """Start each environment's scheduled work that is due, or was missed."""
    broken = []
    with installation.reading() as ctx:
        has_due = set(ctx.db.scalars(select(Turn.schedule).where(_is_due(now())).distinct()))
    for schedule in installation.declared.all(Schedule):
        try:
            enrol(installation, schedule)
            for _ in range(BATCHES_A_MINUTE if schedule.name in has_due else 0):
                if not (job := _start_batch(installation, schedule)) or job.total < STARTED_AT_ONCE:
                    break
        except Exception:
            log.exception("scheduled work could not be started", schedule=schedule.name)
            broken.append(schedule.name)
    if broken:
        raise RuntimeError(f"Could not start {', '.join(broken)}. The worker's log says why.")


def start_now(installation: Installation, schedule: Schedule) -> list[Job]:
    """Start it on all of its environments, ahead of their turns. A pause still holds."""
    enrol(installation, schedule)
    with installation.writing() as ctx:
        idle = update(Turn).where(Turn.schedule == schedule.name, Turn.job_id.is_(None), Turn.due_at > now())
        ctx.db.execute(idle.values(due_at=now()))
    began = now()
    return list(iter(lambda: _start_batch(installation, schedule, due_by=began), None))


def enrol(installation: Installation, schedule: Schedule) -> None:
    """Bring the turns in line with what the schedule selects. When nothing changed, that is one query."""
    is_skipped = schedule.name in installation.configured(ScheduleSettings).skip_schedules
    with installation.reading() as ctx:
        wanted = null() if is_skipped else schedule.period_seconds(ctx)
        own_turn = (Turn.environment_id == Environment.environment_id) & (Turn.schedule == schedule.name)
        standing = select(Environment.environment_id, wanted).select_from(Environment).join(Site)
        differing = standing.outerjoin(Turn, own_turn).where(Turn.period_seconds.is_distinct_from(wanted))
        changes = ctx.db.execute(differing).all()
    for start in range(0, len(changes), ENROLLED_AT_ONCE):
        with installation.writing() as ctx:
            _set_periods(ctx, schedule, dict(changes[start : start + ENROLLED_AT_ONCE]))


def _set_periods(ctx: Context, schedule: Schedule, periods: dict[int, int | None]) -> None:
    existing = select(Environment.environment_id).where(Environment.environment_id.in_(periods))
    rows = [
        {"environment_id": each, "schedule": schedule.name, "period_seconds": period, "due_at": due, "owed_since": due}
        for each in ctx.db.scalars(existing)
        for period in [periods[each]]
        for due in [period and schedule.next_turn(each, period, now())]
    ]
    if rows:
        insert = upsert(ctx.db, Turn)
        changed = {name: insert.excluded[name] for name in ("period_seconds", "due_at", "owed_since")}
        ctx.db.execute(insert.on_conflict_do_update(index_elements=["environment_id", "schedule"], set_=changed), rows)


def _is_due(by: datetime) -> ColumnElement[bool]:
    return (Turn.due_at <= by) & Turn.job_id.is_(None)


def _start_batch(installation: Installation, schedule: Schedule, due_by: datetime | None = None) -> Job | None:
    with installation.writing() as ctx:
        if schedule.changes_sites and not may_start_changes(ctx):
            return None
        due = (
            select(Turn, Environment)
            .select_from(Turn)
            .join(Environment)
            .join(Site)
            .options(contains_eager(Environment.site))
            .where(Turn.schedule == schedule.name, _is_due(due_by or now()))
            .order_by(Turn.due_at)
        )
        rows = ctx.db.execute(due.limit(STARTED_AT_ONCE).with_for_update(of=Turn, skip_locked=True)).all()
        if not rows:
            return None
        targets = [environment for _, environment in rows]
        job = start_job(ctx, schedule.operation, schedule.arguments, targets, is_scheduled=True)
        for turn, _ in rows:
            turn.job_id, turn.started_at = job.job_id, now()
            turn.due_at = schedule.next_turn(turn.environment_id, turn.period_seconds or 1, now())
        return job


@subscriber
def note_outcome(ctx: Context, event: TaskFinished) -> None:
    task = event.task
    if task.lane is not Lane.BACKGROUND:
        return
    own = select(Turn).where(Turn.environment_id == task.environment_id, Turn.job_id == task.job_id)
    if (turn := ctx.db.scalar(own.with_for_update())) is None:
        return
    turn.job_id, turn.error = None, task.error or ""
    if task.ok:
        turn.succeeded_at = now()
        clear(ctx, "overdue", [turn.environment_id], group=turn.schedule)
        turn.owed_since = turn.due_at and max(turn.due_at, now())
    elif turn.due_at and task.error_code == PAUSED:
        turn.due_at = now()
    elif turn.due_at and task.error_code != "cancelled" and _deserves_retry(ctx, turn):
        turn.due_at = min(turn.due_at, now() + RETRY_AFTER)


def _deserves_retry(ctx: Context, turn: Turn) -> bool:
    """Work that changes nothing is tried again until it counts as overdue, so that one blip costs no whole period."""
    schedule = ctx.installation.declared.find(Schedule, turn.schedule)
    grace = timedelta(hours=ctx.installation.configured(ScheduleSettings).overdue_hours)
    is_in_time = turn.owed_since is not None and now() + RETRY_AFTER < turn.owed_since + grace
    return schedule is not None and not schedule.changes_sites and is_in_time

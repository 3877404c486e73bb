"""Reads what the monitor knows: now, and over a period."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from sqlalchemy import ColumnElement, case, literal, or_, select

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.paging import on_page
from siteops_core.monitoring.uptime.alerts import LATE
from siteops_core.monitoring.uptime.models import Monitor, Outage, State, UptimeDay
from siteops_core.monitoring.uptime.schemas import (
    DayRecord,
    FleetQuery,
    History,
    MonitorRecord,
    OutageRecord,
    Selection,
)
from siteops_core.sites.access import reachable
from siteops_core.sites.models import Environment, Site
from siteops_core.sites.rendered import BY_NAME


def fleet_status(ctx: Context, query: FleetQuery) -> list[MonitorRecord]:
    choices = {
        Selection.DOWN: current_state() == State.DOWN,
        Selection.UNKNOWN: current_state() == State.UNKNOWN,
        Selection.EXPIRING: Monitor.certificate_expires_at < now() + timedelta(days=query.expiring_days),
    }
    choices[Selection.ATTENTION] = or_(*choices.values())
    chosen = [choices[query.only]] if query.only else []
    return statuses(ctx, reachable(ctx.caller), Environment.monitor_enabled.expression, *chosen)


def statuses(ctx: Context, *conditions: ColumnElement[bool]) -> list[MonitorRecord]:
    wanted = select(
        *(Site.site_id, Site.name, Environment.environment_id, Environment.environment, Environment.home_url),
        *(Environment.monitor_enabled, current_state().label("state"), Monitor.since, Monitor.checked_at),
        *(Monitor.problem, Monitor.status_code, Monitor.response_ms, Monitor.certificate_expires_at),
    )
    joined = wanted.select_from(Site).join(Environment).outerjoin(Monitor).where(*conditions)
    rows = ctx.db.execute(on_page(ctx, joined.order_by(*BY_NAME, Environment.environment_id)))
    return [MonitorRecord.model_validate(row) for row in rows]


def current_state() -> ColumnElement[Any]:
    is_current = ~Monitor.cut_off & (Monitor.due_at > now() - LATE)
    return case((is_current, Monitor.state), else_=literal(State.UNKNOWN, Monitor.state.type))


def uptime_between(ctx: Context, environment_id: int, first: date, last: date) -> History:
    """Both days are included, and are days in UTC. The caller must be known to reach the environment."""
    in_period = select(UptimeDay).where(UptimeDay.environment_id == environment_id, UptimeDay.day.between(first, last))
    days = ctx.db.scalars(in_period.order_by(UptimeDay.day)).all()
    overlapping = select(Outage).where(
        Outage.environment_id == environment_id,
        Outage.started_at <= datetime.combine(last, time.max, UTC),
        Outage.ended_at.is_(None) | (Outage.ended_at >= datetime.combine(first, time.min, UTC)),
    )
    outages = ctx.db.scalars(overlapping.order_by(Outage.started_at.desc()))
    return History(
        **_figures(days),
        outages=[OutageRecord.model_validate(each) for each in outages],
        days=[DayRecord(day=each.day, **_figures([each])) for each in days],
    )


def _figures(days: Sequence[UptimeDay]) -> dict[str, Any]:
    watched, good = sum(day.watched_ms for day in days), sum(day.good_checks for day in days)
    down = min(watched, sum(day.down_ms for day in days))
    return {
        # Rounded down, so that 100 means no outage at all.
        "uptime_percent": (watched - down) * 100_000 // watched / 1000 if watched else None,
        "watched_seconds": watched // 1000,
        "down_seconds": down // 1000,
        "checks": sum(day.checks for day in days),
        "average_response_ms": sum(day.response_ms for day in days) // good if good else None,
    }

from datetime import date
from enum import StrEnum
from typing import Annotated

from pydantic import Field

from siteops_core.base.schemas import BlankIsNone, Input, Reply, TimeText
from siteops_core.monitoring.uptime.models import State


class MonitorSwitch(Input):
    monitor: bool
    """1 or 0."""


class Selection(StrEnum):
    DOWN = "down"
    EXPIRING = "expiring"
    UNKNOWN = "unknown"
    ATTENTION = "attention"


class FleetQuery(Input):
    only: Annotated[Selection | None, BlankIsNone] = None
    """`attention` is all that is down, unknown or expiring."""
    expiring_days: Annotated[int, Field(ge=0, le=3650)] = 14


class HistoryQuery(Input):
    days: Annotated[int, Field(ge=1, le=3650)] = 30
    """Counting back from today, in UTC."""


class MonitorRecord(Reply):
    site_id: int
    name: str
    environment_id: int
    environment: str
    home_url: str
    monitor_enabled: int
    state: State
    """`unknown` before the first verdict, and whenever the site cannot be or has not lately been checked."""
    since: TimeText | None
    checked_at: TimeText | None
    problem: str | None
    """Of the last check. With the state `up` it is not confirmed yet."""
    status_code: int | None
    response_ms: int | None
    certificate_expires_at: TimeText | None


class OutageRecord(Reply):
    started_at: TimeText
    ended_at: TimeText | None
    problem: str


class Figures(Reply):
    uptime_percent: float | None
    """Of the time that was watched; null if none was."""
    watched_seconds: int
    down_seconds: int
    checks: int
    average_response_ms: int | None


class DayRecord(Figures):
    day: date


class History(Figures):
    outages: list[OutageRecord]
    """Newest first."""
    days: list[DayRecord]


class EnvironmentUptime(MonitorRecord, History):
    pass

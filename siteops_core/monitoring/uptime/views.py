from datetime import timedelta

from siteops_core.base.caller import Right
from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.schemas import Done
from siteops_core.base.web.endpoints import endpoint
from siteops_core.monitoring.uptime.enrolling import switch_monitor
from siteops_core.monitoring.uptime.history import fleet_status, statuses, uptime_between
from siteops_core.monitoring.uptime.schemas import (
    EnvironmentUptime,
    FleetQuery,
    HistoryQuery,
    MonitorRecord,
    MonitorSwitch,
)
from siteops_core.sites.models import Environment


@endpoint("POST", "/sites/{site_id}/{environment}/monitor", needs=Right.OWN_SITES, refusal="token_invalid")
def switch_uptime_monitor(ctx: Context, environment: Environment, body: MonitorSwitch) -> Done:
    """Turn the uptime monitor on or off."""
    switch_monitor(ctx, environment, on=body.monitor)
    return Done()


@endpoint("GET", "/sites/{site_id}/{environment}/uptime", needs=Right.SITES)
def show_uptime(ctx: Context, environment: Environment, query: HistoryQuery) -> EnvironmentUptime:
    """Whether the environment is up, with its outages and daily figures."""
    today = now().date()
    [status] = statuses(ctx, Environment.environment_id == environment.environment_id)
    history = uptime_between(ctx, environment.environment_id, today - timedelta(days=query.days - 1), today)
    return EnvironmentUptime(**dict(status), **dict(history))


@endpoint("GET", "/uptime", needs=Right.SITES)
def list_uptime(ctx: Context, query: FleetQuery) -> list[MonitorRecord]:
    """The monitored environments that you reach, or only those that are down or whose certificate is expiring."""
    return fleet_status(ctx, query)

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.web.endpoints import endpoint
from siteops_core.monitoring.performance.sampling import switch_sampling
from siteops_core.monitoring.performance.schemas import (
    BucketedSeries,
    PerformanceSwitch,
    RawSeries,
    SeriesQuery,
    Switched,
)
from siteops_core.monitoring.performance.series import bucketed_series, raw_series
from siteops_core.sites.models import Environment


@endpoint("POST", "/sites/{site_id}/{environment}/performance-monitor", needs=Right.SITES, refusal="token_invalid")
def switch_performance_monitor(ctx: Context, environment: Environment, body: PerformanceSwitch) -> Switched:
    """Start or stop taking a sample every 30 seconds."""
    switch_sampling(ctx, environment, on=body.enabled)
    return Switched(action="activate" if body.enabled else "deactivate")


@endpoint("GET", "/sites/{site_id}/{environment}/performance-monitor", needs=Right.SITES, refusal="token_invalid")
def show_performance(ctx: Context, environment: Environment, query: SeriesQuery) -> BucketedSeries | RawSeries:
    """The performance samples, in buckets or one by one."""
    series = raw_series if query.format == "raw" else bucketed_series
    return series(ctx, environment.environment_id, query.hours)

"""Counts the visits that plans are measured against."""

from datetime import timedelta

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.jobs.operations import operation
from siteops_core.jobs.scheduling.schedules import DAY, Periods, scheduled
from siteops_core.jobs.work import Work
from siteops_core.monitoring.analytics.trackers import chosen_tracker
from siteops_core.monitoring.analytics.traffic import analytics_driver
from siteops_core.providers.drivers import Unconfigured
from siteops_core.sdk import Days
from siteops_core.sites.models import PRODUCTION, Environment

COUNTED_DAYS = 365


@operation("count-visits", locks=(), repeatable=True)
def count_visits(work: Work, _: None) -> None:
    today = now().date()
    days = Days(today - timedelta(days=COUNTED_DAYS - 1), today)
    try:
        with work.installation.calling_out(work.caller) as ctx:
            tracker = chosen_tracker(ctx.db.get_one(Environment, work.environment.environment_id), "")
            periods = analytics_driver(ctx).traffic(tracker, days, "month") if tracker else ()
    except Unconfigured as error:
        work.say(str(error))
    else:
        visits = sum(each.visits for each in periods)
        work.report("usage-update", {"visits": visits})
        work.say(f"{visits:,} visits in {COUNTED_DAYS} days.")


@scheduled("visits", count_visits, None, changes_sites=False, over_ssh=False)
def tracked_environments(ctx: Context) -> Periods:
    """Count each tracked site's visits of the last year, daily."""
    is_tracked = Environment.details["fathom", 0, "code"].as_string().is_not(None)
    return {DAY: (Environment.environment == PRODUCTION) & is_tracked}

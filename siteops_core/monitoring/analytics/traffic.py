"""An environment's traffic. Each function calls out, and raises `Unconfigured` for a tracker with no provider."""

from statistics import fmean

from siteops_core.base.context import Context
from siteops_core.monitoring.analytics.schemas import Period, Stats, TopPage, TopReferrer, Totals
from siteops_core.monitoring.analytics.trackers import chosen_tracker
from siteops_core.providers.access import own_row
from siteops_core.providers.drivers import Unconfigured, driver_of, operator_driver
from siteops_core.providers.registry import Registry
from siteops_core.sdk import AnalyticsService, Days, Grouping, Traffic
from siteops_core.sites.models import Environment

DATE_FORMATS = {"hour": "%b %d %Y %-I%p", "day": "%b %d %Y", "month": "%b %Y", "year": "%Y"}


def analytics_driver(ctx: Context) -> AnalyticsService:
    """The operator's, or else the caller's own."""
    try:
        return operator_driver(ctx, AnalyticsService)
    except Unconfigured:
        for driver in ctx.installation.part(Registry).of_kind(AnalyticsService):
            if row := own_row(ctx, driver.slug):
                return driver_of(ctx, row, AnalyticsService)
        raise


def traffic(ctx: Context, environment: Environment, days: Days, grouping: Grouping, tracker: str = "") -> Stats | None:
    """None if the environment has no tracker."""
    if not (tracker := chosen_tracker(environment, tracker)):
        return None
    driver = analytics_driver(ctx)
    items = [_period(each, grouping) for each in driver.traffic(tracker, days, grouping)]
    summary = Totals(
        visits=sum(each.visits for each in items),
        pageviews=sum(each.pageviews for each in items),
        avg_duration=fmean([each.avg_duration for each in items] or [0]),
        bounce_rate=fmean([each.bounce_rate for each in items] or [0]),
    )
    return Stats(fathom_id=tracker, site=driver.tracked_site(tracker), summary=summary, items=items)


def top_pages(ctx: Context, environment: Environment, days: Days, limit: int = 10, tracker: str = "") -> list[TopPage]:
    tracker = chosen_tracker(environment, tracker)
    ranking = analytics_driver(ctx).top_pages(tracker, days, limit) if tracker else ()
    return [TopPage.model_validate({**vars(each), "pathname": each.name}) for each in ranking]


def top_referrers(
    ctx: Context, environment: Environment, days: Days, limit: int = 10, tracker: str = ""
) -> list[TopReferrer]:
    tracker = chosen_tracker(environment, tracker)
    ranking = analytics_driver(ctx).top_referrers(tracker, days, limit) if tracker else ()
    return [TopReferrer.model_validate({**vars(each), "referrer_hostname": each.name}) for each in ranking]


def _period(counted: Traffic, grouping: Grouping) -> Period:
    label = counted.start.strftime(DATE_FORMATS[grouping]).replace("AM", "am").replace("PM", "pm")
    return Period.model_validate({**vars(counted), "date": label})

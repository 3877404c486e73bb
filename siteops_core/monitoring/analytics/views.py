from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest, Invalid
from siteops_core.base.schemas import Done
from siteops_core.base.web.endpoints import Trait, endpoint
from siteops_core.jobs.schemas import Queued
from siteops_core.monitoring.analytics import trackers
from siteops_core.monitoring.analytics.schemas import (
    RankingQuery,
    SharingChange,
    Stats,
    StatsQuery,
    TopPage,
    TopReferrer,
    TrackerChange,
)
from siteops_core.monitoring.analytics.traffic import analytics_driver, top_pages, top_referrers, traffic
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.sdk import VendorRefused
from siteops_core.sites.models import Environment, Site
from siteops_core.sites.versions import editable_site


@endpoint("GET", "/sites/{site_id}/stats", needs=Right.SITES, calls_out=True, finds=["environment"], traits=Trait.LOOKS)
def get_traffic(ctx: Context, environment: Environment, query: StatsQuery) -> Stats:
    """Visits and pageviews by hour, day, month or year."""
    try:
        stats = traffic(
            ctx, environment, query.days(7 if query.grouping == "hour" else 365), query.grouping, query.fathom_id
        )
    except VendorRefused as error:
        raise BadRequest(str(error), code="stats_error") from None
    if stats is None:
        message = f"{environment.label} has no analytics tracker."
        raise BadRequest(message, code="stats_error", extra={"Error": message})
    return stats


@endpoint(
    "POST",
    "/site/{site_id}/analytics",
    needs=Right.SITES,
    logged=False,
    calls_out=True,
    finds=["environment"],
    traits=Trait.LOOKS,
)
def fetch_traffic(ctx: Context, environment: Environment, body: StatsQuery) -> Stats:
    """The same as `GET /sites/{site_id}/stats`."""
    return get_traffic(ctx, environment, body)


@endpoint(
    "GET",
    "/sites/{site_id}/stats/top-pages",
    needs=Right.SITES,
    calls_out=True,
    finds=["environment"],
    traits=Trait.LOOKS,
)
def list_top_pages(ctx: Context, environment: Environment, query: RankingQuery) -> list[TopPage]:
    """The most viewed pages."""
    return top_pages(ctx, environment, query.days(30), query.limit, query.fathom_id)


@endpoint(
    "GET",
    "/sites/{site_id}/stats/top-referrers",
    needs=Right.SITES,
    calls_out=True,
    finds=["environment"],
    traits=Trait.LOOKS,
)
def list_top_referrers(ctx: Context, environment: Environment, query: RankingQuery) -> list[TopReferrer]:
    """The sites that sent the most visits."""
    return top_referrers(ctx, environment, query.days(30), query.limit, query.fathom_id)


@endpoint("POST", "/sites/{site_id}/stats/share", needs=Right.OWN_SITES, calls_out=True)
def share_traffic(ctx: Context, site: Site, body: SharingChange) -> Done:
    """Set who may see the site's dashboard at the analytics provider."""
    if not (tracker := trackers.chosen_tracker(site.production, body.fathom_id)):
        raise Invalid("fathom_id", "must be one of the site's trackers")
    analytics_driver(ctx).share(tracker, body.sharing, (body.share_password or "") if body.sharing == "private" else "")
    record(ctx, site.subject, Action.UPDATED, f"Set the sharing of {site.name}'s analytics to {body.sharing}")
    return Done()


@endpoint("PUT", "/sites/{site_id}/fathom", needs=Right.ADMIN, finds=["environment"], versioned=editable_site)
def set_trackers(ctx: Context, environment: Environment, body: TrackerChange) -> Queued:
    """Store an environment's analytics trackers, and put them on its pages."""
    trackers.store_trackers(ctx, environment, body.value.fathom)
    if body.value.fathom_lite is not None:
        environment.fathom = [each.model_dump() for each in body.value.fathom_lite]
    record(ctx, environment.site.subject, Action.UPDATED, f"Set the analytics trackers of {environment.label}")
    return Queued(token=trackers.start_deploying_tracker(ctx, [environment]).token)

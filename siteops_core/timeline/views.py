from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.web.endpoints import endpoint
from siteops_core.sites.models import Site
from siteops_core.timeline.entries import timeline_of
from siteops_core.timeline.replies import Entry


@endpoint("GET", "/sites/{site_id}/timeline", needs=Right.SITES)
def get_timeline(ctx: Context, site: Site) -> list[Entry]:
    """What was done to a site, newest first."""
    return timeline_of(ctx, [site.site_id])

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.web.endpoints import Trait, endpoint
from siteops_core.organization.activity.reading import activity_page
from siteops_core.organization.activity.schemas import ActivityPage, ActivityQuery


@endpoint("GET", "/activity-logs", needs=Right.LOGIN, traits=Trait.BY_SITE)
def list_activity(ctx: Context, query: ActivityQuery) -> ActivityPage:
    """What was done in the caller's accounts, newest first."""
    return activity_page(ctx, query)

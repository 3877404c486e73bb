from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.web.endpoints import endpoint
from siteops_core.organization.accounts.access import rights_in
from siteops_core.organization.accounts.models import Account
from siteops_core.organization.accounts.overview import UsageBreakdown
from siteops_core.sites.access import reachable
from siteops_core.sites.models import Site
from siteops_core.sites.usage import usage_of
from siteops_core.sites.usage_breakdown import breakdown


@endpoint("GET", "/sites/{site_id}/usage-breakdown", needs=Right.SITES)
def get_usage_breakdown(ctx: Context, site: Site) -> UsageBreakdown:
    """Storage and visits of those of the caller's sites that this site's paying account pays for."""
    sees_plan = Right.VIEW_BILLING in rights_in(ctx, site.account_id)
    plan = ctx.db.get_one(Account, site.account_id).plan if sees_plan else {}
    return breakdown(usage_of(ctx, site.account_id, reachable(ctx.caller)), plan)

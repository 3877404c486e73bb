from collections.abc import Collection

from sqlalchemy import func, select

from siteops_core.base.context import Context
from siteops_core.base.queries import Query
from siteops_core.organization.accounts.models import Membership
from siteops_core.organization.accounts.schemas import Metrics

Counts = Query[[], dict[int, int]]
"""By account, as far as the caller reaches."""
site_counts, domain_counts, unpaid_counts = Counts(), Counts(), Counts()


def account_metrics(ctx: Context, account_ids: Collection[int]) -> dict[int, Metrics]:
    return {each: Metrics(**counts) for each, counts in account_counts(ctx, account_ids).items()}


def account_counts(ctx: Context, account_ids: Collection[int]) -> dict[int, dict[str, int]]:
    counts = select(Membership.account_id, func.count()).group_by(Membership.account_id)
    if len(account_ids) <= 1000:
        counts = counts.where(Membership.account_id.in_(account_ids))
    members = dict(ctx.db.execute(counts).all())
    sites, domains, unpaid = site_counts(ctx), domain_counts(ctx), unpaid_counts(ctx)
    return {
        each: {
            "users": members.get(each, 0),
            "sites": sites.get(each, 0),
            "domains": domains.get(each, 0),
            "outstanding_invoices": unpaid.get(each, 0),
        }
        for each in account_ids
    }

from collections.abc import Collection

from sqlalchemy import func, select

from siteops_core.base.context import Context
from siteops_core.organization.accounts.models import Membership
from siteops_core.organization.accounts.schemas import CountingMetrics, Metrics


def account_metrics(ctx: Context, account_ids: Collection[int]) -> dict[int, Metrics]:
    counts = select(Membership.account_id, func.count()).group_by(Membership.account_id)
    if len(account_ids) <= 1000:
        counts = counts.where(Membership.account_id.in_(account_ids))
    members = dict(ctx.db.execute(counts).all())
    metrics = {account_id: Metrics(users=members.get(account_id, 0)) for account_id in account_ids}
    ctx.publish(CountingMetrics(metrics))
    return metrics

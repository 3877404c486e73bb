from collections.abc import Callable, Collection
from typing import Any

from sqlalchemy import ColumnElement, SQLColumnExpression, func, select, true

from siteops_core.base.context import Context
from siteops_core.base.queries import Query
from siteops_core.organization.accounts.models import Membership
from siteops_core.organization.accounts.schemas import Metrics

Among = Callable[[SQLColumnExpression[Any]], ColumnElement[bool]]
"""Makes the condition that a column holds one of the accounts in question."""
Counts = Query[[Among], dict[int, int]]
"""By account, as far as the caller reaches."""
site_counts, domain_counts, unpaid_counts = Counts(), Counts(), Counts()


def account_metrics(ctx: Context, account_ids: Collection[int]) -> dict[int, Metrics]:
    return {each: Metrics(**counts) for each, counts in account_counts(ctx, account_ids).items()}


def account_counts(ctx: Context, account_ids: Collection[int]) -> dict[int, dict[str, int]]:
    def among(column: SQLColumnExpression[Any]) -> ColumnElement[bool]:
        """For very many accounts it is quicker to count for all."""
        return column.in_(account_ids) if len(account_ids) <= 1000 else true()

    counts = (
        select(Membership.account_id, func.count()).where(among(Membership.account_id)).group_by(Membership.account_id)
    )
    members = dict(ctx.db.execute(counts).all())
    sites, domains, unpaid = site_counts(ctx, among), domain_counts(ctx, among), unpaid_counts(ctx, among)
    return {
        each: {
            "users": members.get(each, 0),
            "sites": sites.get(each, 0),
            "domains": domains.get(each, 0),
            "outstanding_invoices": unpaid.get(each, 0),
        }
        for each in account_ids
    }

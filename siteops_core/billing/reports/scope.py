"""Which sites a report is about, and who may have it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import selectinload

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest, Forbidden
from siteops_core.billing.invoices.addresses import billing_user
from siteops_core.organization.accounts.access import reach_account, rights_in
from siteops_core.organization.accounts.models import Account
from siteops_core.sites.access import reachable
from siteops_core.sites.models import Site


@dataclass(frozen=True)
class Scope:
    sites: Sequence[Site]
    account: Account | None = None

    @property
    def name(self) -> str:
        if self.account:
            return self.account.name
        names = [site.name for site in self.sites]
        return " and ".join(names) if len(names) <= 2 else f"{names[0]} and {len(names) - 1} other sites"


def sites_within_reach(ctx: Context, right: Right, chosen: ColumnElement[bool]) -> Sequence[Site]:
    wanted = select(Site).where(chosen, reachable(ctx.caller, right)).options(selectinload(Site.environments))
    return ctx.db.scalars(wanted.order_by(func.lower(Site.name), Site.site_id)).all()


def site_scope(ctx: Context, site_ids: Collection[int], right: Right) -> Scope:
    if not site_ids:
        raise BadRequest("Send site_ids.", code="missing_sites")
    sites = sites_within_reach(ctx, right, Site.site_id.in_(site_ids))
    if lacking := set(site_ids) - {site.site_id for site in sites}:
        said = f"There is no active site {min(lacking)}, or you have no such access to its reports."
        raise Forbidden(said, code="unauthorized_site")
    return Scope(sites)


def account_scope(ctx: Context, account_id: int | None, right: Right) -> Scope:
    """The sites that it pays for or is the customer of."""
    if not account_id:
        raise BadRequest("Send account_id.", code="missing_account")
    account = reach_account(ctx, account_id, right, "unauthorized_account")
    own = (Site.account_id == account_id) | (Site.customer_id == account_id)
    return Scope(sites_within_reach(ctx, right, own), account)


def usual_recipient(ctx: Context, *account_ids: int | None) -> str:
    """The owner of the first of these accounts whose members the caller may see."""
    visible = (each for each in account_ids if each and Right.VIEW_BILLING in rights_in(ctx, each))
    return next((owner.email for each in visible if (owner := billing_user(ctx, each))), "")

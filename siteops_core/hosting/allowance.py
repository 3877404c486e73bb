"""A new site on the operator's connection costs the operator money, so a member gets only what their plan includes."""

from decimal import Decimal, InvalidOperation

from sqlalchemy import func, select

from siteops_core.base.context import Context
from siteops_core.base.mail import Mail
from siteops_core.hosting.models import UNFINISHED, ProviderAction
from siteops_core.hosting.schemas import Order, Started
from siteops_core.organization.accounts.models import Account
from siteops_core.organization.users.identity import current_user
from siteops_core.organization.users.operator import alert_operator
from siteops_core.sites.models import Site, SiteStatus
from siteops_core.sites.onboarding.requesting import add_request
from siteops_core.sites.onboarding.schemas import NewRequest
from siteops_core.sites.usage import IS_HOSTED


def request_if_beyond_plan(ctx: Context, slug: str, order: Order) -> Started | None:
    """The account stays locked until the action is stored, so orders that arrive together are each counted."""
    account = ctx.locked(ctx.db.get_one(Account, order.account_id))
    if not (reason := _why_not(ctx, account)):
        return None
    wishes = order.model_dump(include={"domain", "datacenter", "clone_site_id"}, exclude_defaults=True)
    notes = " ".join([f"Ordered at {slug}. {reason}", *(f"{name}: {value}." for name, value in wishes.items())])
    add_request(ctx, NewRequest(name=order.name, account_id=account.account_id, notes=notes))
    message = f"{reason} No site was made. The operator has your request for {order.name}."
    return Started(operation_id="", message=message, requested=True)


def tell_operator(ctx: Context, slug: str, order: Order) -> None:
    user, account = current_user(ctx), ctx.db.get_one(Account, order.account_id)
    facts = {"Site": order.name, "Host": slug, "Account": account.name, "By": f"{user.name}, {user.email}"}
    alert_operator(ctx, Mail(f"New site on your hosting: {order.name}", ["It is within the account's plan."], facts))


def _why_not(ctx: Context, account: Account) -> str:
    plan = account.plan
    if not (plan.get("name") or plan.get("next_renewal")) or plan.get("status") not in (None, "", "active"):
        return f"{account.name} has no plan."
    limits = plan.get("limits")
    if (stated := limits.get("sites") if isinstance(limits, dict) else None) in (None, ""):
        return ""
    try:
        is_full = _sites_of(ctx, account) + 1 > Decimal(str(stated))
    except InvalidOperation:
        is_full = True
    return f"The plan of {account.name} has no room for another site." if is_full else ""


def _sites_of(ctx: Context, account: Account) -> int:
    """A deleted site counts too if it came from a host, because its server runs on."""
    costs = (Site.status == SiteStatus.ACTIVE) | (Site.provider_site_id != "")
    made = ctx.db.scalar(select(func.count()).where(Site.account_id == account.account_id, IS_HOSTED, costs)) or 0
    under_way = select(ProviderAction.plan).filter_by(command="new-site", site_id=None)
    orders = ctx.db.scalars(under_way.where(ProviderAction.status.in_(UNFINISHED)))
    return made + sum(each.get("account_id") == account.account_id for each in orders)

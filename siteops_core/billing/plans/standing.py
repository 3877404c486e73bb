"""Accounts together with their plan, their owner and what they use."""

from dataclasses import dataclass
from functools import lru_cache

from pydantic_core import from_json
from sqlalchemy import ColumnElement, Text, cast, func, select

from siteops_core.base.context import Context
from siteops_core.base.database import plain_rows
from siteops_core.base.paging import cut_to_page
from siteops_core.billing.formats import formats
from siteops_core.billing.invoices.models import BillingAddress
from siteops_core.billing.plans.money import ZERO, BillingSettings
from siteops_core.billing.plans.pricing import PriceList, Use
from siteops_core.billing.plans.schemas import Plan
from siteops_core.billing.tax.liability import Liability, liability_of, tax_settings
from siteops_core.billing.tax.models import AccountTax
from siteops_core.organization.accounts.models import Account, Level, Membership
from siteops_core.organization.configuration.reading import configuration
from siteops_core.providers.drivers import find_operator_driver
from siteops_core.sdk import Payments
from siteops_core.sites.usage import usage_by_account

_OWNED = (Membership.account_id == Account.account_id) & (Membership.level == Level.OWNER)
_BY_NAME = (func.lower(Account.name), Account.account_id)


@dataclass(frozen=True)
class Standing:
    account: Account
    plan: Plan
    use: Use
    owner_id: int | None
    liability: Liability


def price_list(ctx: Context) -> PriceList:
    currency, driver = ctx.installation.configured(BillingSettings).currency, find_operator_driver(ctx, Payments)
    smallest = driver.smallest_charge(currency) if driver and driver.can("smallest_charge") else ZERO
    return PriceList(configuration(ctx), currency, formats(ctx), smallest)


def standings(ctx: Context, *conditions: ColumnElement[bool]) -> list[Standing]:
    """By name. `conditions` are on `Account` and on the `Membership` of its owner."""
    wanted = (
        select(Account, Membership.user_id, AccountTax, BillingAddress.address)
        .outerjoin(Membership, _OWNED)
        .outerjoin(AccountTax, AccountTax.account_id == Account.account_id)
        .outerjoin(BillingAddress, BillingAddress.user_id == Membership.user_id)
        .where(*conditions)
    )
    rows = ctx.db.execute(wanted.order_by(*_BY_NAME)).all()
    usage = usage_by_account(ctx, [account.account_id for account, *_ in rows])
    tax = tax_settings(ctx)
    return [
        Standing(
            account,
            Plan.read(account.plan),
            Use(len(used.hosted), used.storage, used.visits, len(used.managed)),
            owner_id,
            liability_of(tax, status, address),
        )
        for account, owner_id, status, address in rows
        for used in [usage[account.account_id]]
    ]


def renewing_on_page(ctx: Context, condition: ColumnElement[bool]) -> list[Standing]:
    """Those whose plan has a next renewal. Only `Plan` can tell, since it gives none to a plan that it cannot read."""
    has_a_date = Account.plan["next_renewal"].as_string() != ""
    if ctx.page:
        plans = select(Account.account_id, cast(Account.plan, Text)).outerjoin(Membership, _OWNED)
        rows = plain_rows(ctx.db.connection().execute(plans.where(has_a_date, condition).order_by(*_BY_NAME)))
        condition = Account.account_id.in_(cut_to_page(ctx, [account_id for account_id, plan in rows if _renews(plan)]))
    return [each for each in standings(ctx, has_a_date, condition) if each.plan.next_renewal]


@lru_cache(maxsize=32_768)
def _renews(stored_plan: str) -> bool:
    return Plan.read(from_json(stored_plan)).next_renewal is not None


def standing_of(ctx: Context, account: Account) -> Standing:
    return standings(ctx, Account.account_id == account.account_id)[0]

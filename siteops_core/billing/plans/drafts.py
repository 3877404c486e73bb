"""An account's next invoice. The screens show this, and the renewal issues it."""

from dataclasses import dataclass

from siteops_core.billing.plans.pricing import Bill, PriceList
from siteops_core.billing.plans.schemas import Plan
from siteops_core.billing.plans.standing import Standing
from siteops_core.billing.tax.amounts import Taxed, with_tax

NO_OWNER = "It has no owner to send the invoice to."


@dataclass(frozen=True)
class Draft:
    plan: Plan
    bill: Bill
    taxed: Taxed
    obstacle: str
    """Why it cannot be issued."""


def best_plan(prices: PriceList, standing: Standing) -> Plan:
    return prices.cheapest(standing.plan, standing.use) if standing.plan.auto_switch else standing.plan


def draft_for(prices: PriceList, standing: Standing) -> Draft:
    plan, tax = best_plan(prices, standing), standing.liability
    bill = prices.bill(plan, standing.use)
    taxed = with_tax(bill.total, tax.rates, prices.currency, is_included=tax.is_included)
    return Draft(plan, bill, taxed, tax.doubt if standing.owner_id else NO_OWNER)

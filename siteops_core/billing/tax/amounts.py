"""Tax is worked out on an invoice's sum, never line by line, and each tax is rounded once."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from siteops_core.base.schemas import Reply
from siteops_core.billing.plans.money import ZERO, TwoDecimals, rounded
from siteops_core.billing.tax.schemas import Rate


class Tax(Reply):
    name: str
    percent: Decimal
    amount: TwoDecimals


@dataclass(frozen=True)
class Taxed:
    gross: Decimal
    taxes: Sequence[Tax] = ()

    @property
    def net(self) -> Decimal:
        return self.gross - sum((each.amount for each in self.taxes), ZERO)


def with_tax(total: Decimal, rates: Sequence[Rate], currency: str, *, is_included: bool) -> Taxed:
    whole = 100 + sum(rate.percent for rate in rates) * is_included
    taxes = [
        Tax(name=rate.name, percent=rate.percent, amount=rounded(total * rate.percent / whole, currency))
        for rate in rates
    ]
    return Taxed(total if is_included else total + sum(each.amount for each in taxes), taxes)


def refunded_part(whole: Taxed, before: Decimal, after: Decimal, currency: str) -> Taxed:
    """Each tax is rounded on all that has been refunded, so that the parts add up to the invoice exactly."""

    def share(tax: Tax, refunded: Decimal) -> Decimal:
        return rounded(tax.amount * refunded / whole.gross, currency)

    taxes = [tax.model_copy(update={"amount": share(tax, after) - share(tax, before)}) for tax in whole.taxes]
    return Taxed(after - before, taxes)

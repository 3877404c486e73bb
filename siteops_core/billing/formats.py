"""How amounts, numbers and days are written for customers."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from babel.dates import format_date, format_skeleton
from babel.numbers import format_currency, format_decimal

from siteops_core.base.context import Context
from siteops_core.billing.plans.money import BillingSettings


@dataclass(frozen=True)
class Formats:
    locale: str = "en"

    def money(self, amount: Decimal, currency: str) -> str:
        """As in `$1,250.00`. A unit price keeps its fractions of a cent."""
        return format_currency(amount, currency, locale=self.locale, decimal_quantization=False)

    def number(self, value: Decimal | float, *, decimals: int = 0) -> str:
        """With at least that many decimals."""
        pattern = f"#,##0.{'0' * decimals}" if decimals else None
        return format_decimal(value, pattern, locale=self.locale, decimal_quantization=False)

    def day(self, day: date) -> str:
        return format_date(day, locale=self.locale)

    def part_of_day(self, day: date, skeleton: str) -> str:
        return format_skeleton(skeleton, day, locale=self.locale)

    def span(self, first: date, last: date) -> str:
        return f"{self.day(first)} to {self.day(last)}"


def formats(ctx: Context) -> Formats:
    return Formats(ctx.installation.configured(BillingSettings).locale)

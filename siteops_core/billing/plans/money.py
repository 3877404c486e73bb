"""Amounts are decimals in the code, and hundredths in the database, whatever the currency."""

from decimal import ROUND_HALF_UP, Decimal
from typing import Annotated

from babel import Locale, UnknownLocaleError
from babel.numbers import get_currency_precision, is_currency
from pydantic import PlainSerializer, field_validator
from sqlalchemy import BigInteger, Dialect, TypeDecorator

from siteops_core.base.settings import SettingsGroup

ZERO = Decimal(0)
TwoDecimals = Annotated[Decimal, PlainSerializer(lambda amount: f"{amount:.2f}", return_type=str)]


class BillingSettings(SettingsGroup):
    """Billing"""

    currency: str = "USD"
    """The ISO code of the currency of all prices. An invoice keeps the one that it was issued in."""
    locale: str = "en"
    """How amounts and dates are written on invoices and reports, such as `en_GB` or `de_DE`. The words stay English."""
    invoice_issuer: str = ""
    """Your postal address, printed under your name on each invoice. `|` starts a new line."""
    invoice_note: str = ""
    """Printed on unpaid invoices and in their mail, such as the account to transfer to. `|` starts a new line."""

    @field_validator("currency")
    @classmethod
    def _known(cls, code: str) -> str:
        if not is_currency(code.upper()):
            raise ValueError("must be an ISO 4217 code, such as USD or EUR")
        return code.upper()

    @field_validator("locale")
    @classmethod
    def _known_locale(cls, name: str) -> str:
        try:
            return str(Locale.parse(name.replace("-", "_")))
        except (UnknownLocaleError, ValueError):
            raise ValueError("must be a locale such as en_GB or de_DE") from None


class Hundredths(TypeDecorator[Decimal]):
    impl = BigInteger
    cache_ok = True

    def process_bind_param(self, value: Decimal | None, dialect: Dialect) -> int | None:
        return None if value is None else int(Decimal(value).scaleb(2))

    def process_result_value(self, value: int | None, dialect: Dialect) -> Decimal | None:
        return None if value is None else Decimal(value).scaleb(-2)


def rounded(amount: Decimal, currency: str) -> Decimal:
    """Halves go away from zero. Yen are whole, and no currency gets more than two decimals."""
    step = Decimal(1).scaleb(-min(2, get_currency_precision(currency)))
    return amount.quantize(step, ROUND_HALF_UP) + ZERO  # The sum turns -0.00 into 0.00.

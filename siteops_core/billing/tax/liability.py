"""Which rates an account pays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from siteops_core.base.context import Context
from siteops_core.base.stored_values import stored_value
from siteops_core.billing.tax.models import AccountTax
from siteops_core.billing.tax.places import country_code, region_code
from siteops_core.billing.tax.schemas import Rate, TaxSettings, Treatment

EXEMPT = "No tax is charged: the recipient is exempt."


@dataclass(frozen=True)
class Liability:
    rates: Sequence[Rate] = ()
    is_included: bool = False
    note: str = ""
    issuer_number: str = ""
    customer_number: str = ""
    doubt: str = ""
    """Why the rates cannot be told. Nothing is invoiced until that is mended."""


def tax_settings(ctx: Context) -> TaxSettings:
    return TaxSettings.model_validate(stored_value(ctx, "tax") or {})


def place_of(settings: TaxSettings, status: AccountTax | None, address: Mapping[str, Any] | None) -> tuple[str, str]:
    if status and status.country:
        return status.country, status.region
    if address and _names_a_place(address, settings.country):
        return address["country"], address["state"]
    return settings.country, settings.region


def _names_a_place(address: Mapping[str, Any], home: str) -> bool:
    """Whoever saved only a name or an email has the form's country: ours, or `US` before we had one."""
    has_more = any(address.get(part) for part in ("state", "postcode", "city", "address_1"))
    return has_more or address["country"] not in ("US", home)


def liability_of(settings: TaxSettings, status: AccountTax | None, address: Mapping[str, Any] | None) -> Liability:
    untaxed = Liability(issuer_number=settings.tax_number, customer_number=status.tax_number if status else "")
    if status and status.treatment is not Treatment.STANDARD:
        is_exempt = status.treatment is Treatment.EXEMPT
        return replace(untaxed, note=EXEMPT if is_exempt else settings.reverse_charge_wording)
    if not settings.rates:
        return untaxed
    typed_country, typed_region = place_of(settings, status, address)
    if (country := country_code(typed_country)) is None:
        return replace(untaxed, doubt=f"Its tax depends on its country, and “{typed_country}” is not known as one.")
    rates = [each for each in settings.rates if each.country == country]
    region = region_code(country, typed_region) if any(each.region for each in rates) else ""
    if region is None:
        given = f"“{typed_region}” is not known as one" if typed_region else "none is given"
        return replace(untaxed, doubt=f"Its tax depends on its region in {country}, and {given}.")
    rates = [each for each in rates if each.region == region] or [each for each in rates if not each.region]
    return replace(untaxed, rates=rates, is_included=settings.prices_include_tax)

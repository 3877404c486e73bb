from decimal import Decimal
from enum import StrEnum
from typing import Annotated, Self

from pydantic import AfterValidator, Field, ValidationInfo, field_validator, model_validator

from siteops_core.base.schemas import Input, Name, Text
from siteops_core.billing.tax.places import country_code, region_code, tax_number


class Place(Input):
    country: Text = ""
    """An ISO code or an English name."""
    region: Text = ""
    """A state or province, by its ISO code or its name."""

    @field_validator("country")
    @classmethod
    def _country(cls, text: str) -> str:
        if text and not country_code(text):
            raise ValueError("must be a country's code, such as DE, or its English name")
        return country_code(text) or ""

    @field_validator("region")
    @classmethod
    def _region(cls, text: str, info: ValidationInfo) -> str:
        code = region_code(info.data.get("country", ""), text)
        if text and not code:
            raise ValueError("must be the code or name of a region of the country that is sent with it, such as ON")
        return code or ""


class Rate(Place):
    name: Name
    percent: Annotated[Decimal, Field(ge=0, le=100, decimal_places=4)]

    @model_validator(mode="after")
    def _has_country(self) -> Self:
        if not self.country:
            raise ValueError("needs a country")
        return self


def _distinct(rates: list[Rate]) -> list[Rate]:
    if len({(each.country, each.region, each.name.casefold()) for each in rates}) < len(rates):
        raise ValueError("has the same name twice for one place, which would charge it twice")
    return rates


class TaxSettings(Place):
    """`country` and `region` are yours. A customer who has given no address is taxed as if there."""

    tax_number: Text = ""
    prices_include_tax: bool = False
    reverse_charge_wording: Name = "Reverse charge: the recipient is liable for the tax on this supply."
    rates: Annotated[list[Rate], Field(max_length=500), AfterValidator(_distinct)] = []
    """A region that has rates of its own pays those in place of its country's."""

    @field_validator("tax_number")
    @classmethod
    def _number(cls, text: str, info: ValidationInfo) -> str:
        return text and tax_number(text, info.data.get("country"))


class Treatment(StrEnum):
    STANDARD = "standard"
    EXEMPT = "exempt"
    REVERSE_CHARGE = "reverse_charge"


class TaxStatus(Place):
    """`country` and `region` take the place of the owner's billing address. An owner may set only `tax_number`."""

    treatment: Treatment = Treatment.STANDARD
    tax_number: Text = ""

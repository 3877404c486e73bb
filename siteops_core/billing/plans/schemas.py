import re
from collections.abc import Mapping
from datetime import datetime
from decimal import Decimal
from enum import StrEnum
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, PlainSerializer, ValidationError

from siteops_core.base.clock import as_text
from siteops_core.base.schemas import BlankIsEmptyList, BlankIsNone, Emails, Input, Line, Moment, Name, blank_is
from siteops_core.billing.plans.money import ZERO
from siteops_core.billing.plans.periods import months_later


def _interval(months: int) -> int:
    if months not in (1, 3, 6, 12):
        raise ValueError("must be 1, 3, 6 or 12 months")
    return months


def _without_required(items: object) -> object:
    if not isinstance(items, list):
        return items
    return [each for each in items if not (isinstance(each, dict) and each.get("required") in (True, "true"))]


def _not_a_number(value: object) -> object:
    """`20270201` would be read as seconds since 1970, and every period since then would be billed."""
    if isinstance(value, str | int | float) and re.fullmatch(r"\s*[-+]?[0-9.]+\s*", str(value)):
        raise ValueError("must be a date such as 2027-01-31, with or without a time")
    return value


def _number_text(number: Decimal | None) -> str:
    return "" if number is None else f"{number:f}"


_AsText = PlainSerializer(_number_text, return_type=str)
Price = Annotated[Decimal, Field(ge=0, lt=10**9, decimal_places=4), blank_is(0), _AsText]
Limit = Annotated[Annotated[Decimal, Field(ge=0, lt=10**15, decimal_places=4)] | None, BlankIsNone, _AsText]
Switch = Annotated[bool, blank_is(False), PlainSerializer(lambda on: "true" if on else "false", return_type=str)]
Renewal = Annotated[
    Moment | None,
    BlankIsNone,
    BeforeValidator(_not_a_number),
    AfterValidator(lambda moment: moment and moment.replace(microsecond=0)),
    PlainSerializer(lambda moment: as_text(moment) if moment else "", return_type=str),
]


class BillingMode(StrEnum):
    STANDARD = "standard"
    PER_SITE = "per_site"


class Item(Input):
    name: Name
    quantity: Annotated[Decimal, Field(ge=0, lt=10**5, decimal_places=4), blank_is(1), _AsText] = Decimal(1)
    price: Price


class Addon(Item):
    price: Annotated[Decimal, Field(gt=-(10**9), lt=10**9, decimal_places=4), _AsText]
    """Below zero for a standing discount."""
    required: bool = Field(default=False, exclude_if=lambda required: not required)
    """Marks the line for managed sites, which is computed and never stored."""


class PlanLimits(Input):
    """A limit that is blank or left out is no limit."""

    sites: Limit = None
    storage: Limit = None
    """GiB."""
    visits: Limit = None


class Terms(Input):
    """What an administrator sets."""

    name: Line = ""
    price: Price = ZERO
    interval: Annotated[int, blank_is(12), AfterValidator(_interval)] = 12
    """Months: 1, 3, 6 or 12."""
    billing_mode: Annotated[BillingMode, blank_is("standard")] = BillingMode.STANDARD
    limits: PlanLimits = Field(default_factory=PlanLimits)
    addons: Annotated[list[Addon], Field(max_length=200), BlankIsEmptyList, BeforeValidator(_without_required)] = []
    """On every invoice."""
    charges: Annotated[list[Item], Field(max_length=200), BlankIsEmptyList] = []
    """On the next invoice only, as are `credits`."""
    credits: Annotated[list[Item], Field(max_length=200), BlankIsEmptyList] = []
    next_renewal: Renewal = None
    """Blank for an account that is not billed."""
    auto_pay: Switch = False
    auto_switch: Switch = False
    additional_emails: Annotated[Emails, blank_is("")] = ""
    """A comma list that gets all billing mail too."""


class Plan(Terms):
    """The form of `Account.plan`."""

    renewal_day: Annotated[int, Field(ge=1, le=31)] | None = None
    """The day of the month to return to after a shorter month."""
    status: Annotated[Line, blank_is("active")] = "active"

    @classmethod
    def read(cls, stored: Mapping[str, Any]) -> "Plan":
        """An imported plan may hold anything. One with a field that cannot be read is shown, and never acted on."""
        if unreadable := cls.unreadable_fields(stored):
            left_out = {*unreadable, "next_renewal", "auto_switch"}
            stored = {name: value for name, value in stored.items() if name not in left_out}
        plan = cls.model_validate(stored)
        if plan.next_renewal and not plan.renewal_day:
            plan.renewal_day = plan.next_renewal.day
        return plan

    @classmethod
    def unreadable_fields(cls, stored: Mapping[str, Any]) -> list[str]:
        try:
            cls.model_validate(stored)
        except ValidationError as error:
            return sorted({str(each["loc"][0]) for each in error.errors()})
        return []

    def stored(self) -> dict[str, Any]:
        return self.model_dump(mode="json")

    def renewal_after(self, renewal: datetime) -> datetime:
        return months_later(renewal, self.interval, self.renewal_day or renewal.day)

from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field

from siteops_core.base.patterns import matching
from siteops_core.base.schemas import BlankIsEmptyList, Input, Line, Name, NumberAsText, Secret

Amount = Annotated[Decimal, Field(ge=0, lt=10**12, decimal_places=4)]
Quantity = Annotated[Decimal, Field(gt=0, lt=10**15, decimal_places=4)]
Limit = Annotated[Decimal, Field(ge=0, lt=10**15, decimal_places=4), BeforeValidator(lambda value: value or 0)]
Months = Annotated[int, Field(ge=1, le=120)]
Color = Annotated[
    str, matching(r"^#([0-9A-Fa-f]{3,4}|[0-9A-Fa-f]{6}|[0-9A-Fa-f]{8})$", "must be a colour such as #2457d6")
]
_UnsetIsBlank = BeforeValidator(lambda value: "" if value is None or value is False else value)
Words = Annotated[Line, NumberAsText, _UnsetIsBlank]
LongText = Annotated[str, Field(max_length=500_000), _UnsetIsBlank]


class Section(Input):
    """Keys that are not listed are kept as they are sent."""

    model_config = ConfigDict(extra="allow")


class Colors(Section):
    primary: Color = "#2457d6"
    secondary: Color = "#5b6576"
    accent: Color = "#7aa2ff"
    error: Color = "#c62f2f"
    info: Color = "#1f74b8"
    success: Color = "#1f8a4c"
    warning: Color = "#b7791f"


class Limits(Section):
    sites: Limit = Decimal(0)
    storage: Limit = Decimal(0)
    """GiB."""
    visits: Limit = Decimal(0)


class HostingPlan(Section):
    name: Name
    price: Amount
    interval: Months = 12
    limits: Limits = Field(default_factory=Limits)


class UnitPrice(Section):
    """`cost` for each `quantity` beyond a plan's limit, for `interval` months."""

    quantity: Quantity
    cost: Amount
    interval: Months = 12


class UsagePricing(Section):
    sites: UnitPrice = Field(default_factory=lambda: UnitPrice(quantity=Decimal(1), cost=Decimal("12.5")))
    storage: UnitPrice = Field(default_factory=lambda: UnitPrice(quantity=Decimal(10), cost=Decimal(10)))
    traffic: UnitPrice = Field(default_factory=lambda: UnitPrice(quantity=Decimal(1_000_000), cost=Decimal(100)))


class MaintenancePricing(Section):
    cost: Amount = Decimal(2)
    interval: Months = 1


class SharedConfiguration(Input):
    """The part that every signed-in user may read."""

    name: Name = "SiteOps"
    url: Words = ""
    path: Words = "/"
    mode: Literal["hosting", "maintenance"] = "hosting"
    logo: LongText = ""
    logo_width: Words = "32"
    logo_only: bool = False
    colors: Colors = Field(default_factory=Colors)
    dns_introduction: LongText = ""
    """Markdown. Replies add it as `dns_introduction_html`."""
    dns_nameservers: LongText = ""
    hosting_plans: Annotated[list[HostingPlan], Field(max_length=200), BlankIsEmptyList] = []
    usage_pricing: UsagePricing = Field(default_factory=UsagePricing)
    maintenance_pricing: MaintenancePricing = Field(default_factory=MaintenancePricing)
    remote_upload_uri: Words = ""
    intercom_embed_id: Words = ""


class Configuration(SharedConfiguration):
    """Keys that are not listed here are kept as they are sent."""

    model_config = ConfigDict(extra="allow")

    scheduled_tasks: Annotated[list[dict[str, Any]], BlankIsEmptyList] = []
    """Stored for ingest clients. Workers do not read it."""
    intercom_secret_key: Annotated[Secret, _UnsetIsBlank] = ""


class ConfigurationChange(Input):
    configurations: dict[str, Any]
    """The keys to change."""

from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import Field

from siteops_core.base.schemas import Input, Line, NumberAsText, OptionalId, Reply, TimeText
from siteops_core.billing.invoices.models import Status
from siteops_core.billing.invoices.schemas import Address, InvoiceListing, LineItem
from siteops_core.billing.payments.schemas import ShownMethod
from siteops_core.billing.plans.money import TwoDecimals
from siteops_core.billing.plans.schemas import Addon, BillingMode, Plan, Terms
from siteops_core.billing.tax.amounts import Tax


class NewTerms(Terms):
    ignored = ("usage", "status", "renewal_day")

    billing_user_id: OptionalId = None
    """A member, who becomes the owner. Blank keeps the owner."""


class PlanChange(Input):
    plan: NewTerms
    exact_price: bool = False
    """Keep `price` as it is sent. Otherwise the price of a catalogue plan follows a change of its interval."""


class ShownPlan(Plan):
    usage: dict[str, int]
    """`sites`, `storage` in bytes, and `visits`."""
    billing_user_id: int | None


class NextInvoice(Reply):
    """At today's usage."""

    date: TimeText | None
    """Null for an account that is not billed."""
    plan_price: Decimal
    line_items: list[LineItem]
    net: TwoDecimals
    taxes: list[Tax]
    total: TwoDecimals
    currency: str
    tax_note: str
    obstacle: str
    """Why it will not be issued until somebody acts."""


class WantedPlan(Input):
    ignored = (
        "price",
        "renewal_day",
        "billing_mode",
        "limits",
        "usage",
        "addons",
        "charges",
        "credits",
        "next_renewal",
        "billing_user_id",
        "auto_pay",
        "auto_switch",
        "additional_emails",
        "status",
    )

    name: Line = ""
    interval: Annotated[Line, NumberAsText] = ""


class WantedSubscription(Input):
    ignored = (
        "name",
        "next_renewal",
        "interval",
        "billing_mode",
        "addons",
        "base_price",
        "total",
        "billing_user_id",
        "status",
    )

    account_id: OptionalId = None
    plan: WantedPlan = Field(default_factory=WantedPlan)


class PlanRequest(Input):
    subscription: WantedSubscription = Field(default_factory=WantedSubscription)


class OwnSubscription(Reply):
    account_id: int
    name: str
    plan: ShownPlan
    next_invoice: NextInvoice


class Billing(Reply):
    address: Address
    subscriptions: list[OwnSubscription]
    invoices: list[InvoiceListing]
    payment_methods: list[ShownMethod]
    currency: str
    processor: dict[str, str] | None
    """`provider`, and what its payment form needs, such as `publishable_key`. Null if none is set up."""
    valid: Literal[True] = True
    rules: dict[str, list[Any]] = Field(default_factory=lambda: {name: [] for name in Address.model_fields})


class SubscriptionListing(Reply):
    account_id: int
    name: str
    next_renewal: TimeText
    interval: int
    billing_mode: BillingMode
    addons: list[Addon]
    base_price: TwoDecimals
    total: TwoDecimals
    """Of the next invoice, with tax, at today's usage."""
    billing_user_id: int | None
    status: str


class NamedAccount(Reply):
    id: int
    name: str


class Stats(Reply):
    sites_count: int
    domains_count: int
    storage_usage: int
    visits_usage: int
    ltv: TwoDecimals
    """All that has been paid and not refunded, in the present currency."""


class SubscriptionInvoice(Reply):
    order_id: int
    order_number: str
    date: TimeText
    status: Status
    total: TwoDecimals
    view_url: str
    item_count: int


class Subscription(Reply):
    account: NamedAccount
    plan: ShownPlan
    next_invoice: NextInvoice
    stats: Stats
    invoices: list[SubscriptionInvoice]


class ComingRenewal(Reply):
    account_id: int
    name: str
    interval: int
    total: TwoDecimals


class Forecast(Reply):
    """Each is keyed by month, as in `Jan 2027`."""

    revenue: dict[str, TwoDecimals]
    transactions: dict[str, int]
    renewals: dict[str, list[ComingRenewal]]

from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from siteops_core.base.schemas import Email, Input, Line, NumberAsText, Reply, TimeText, UnixTime
from siteops_core.billing.invoices.models import Status
from siteops_core.billing.plans.money import TwoDecimals

_NoneIsBlank = BeforeValidator(lambda value: "" if value is None else value)
Part = Annotated[Line, NumberAsText, _NoneIsBlank]


class Address(Input):
    first_name: Part = ""
    last_name: Part = ""
    company: Part = ""
    address_1: Part = ""
    address_2: Part = ""
    city: Part = ""
    state: Part = ""
    postcode: Part = ""
    country: Annotated[Part, AfterValidator(lambda text: text.upper() if len(text) == 2 else text or "US")] = "US"
    email: Annotated[Email | Literal[""], _NoneIsBlank] = ""
    """Gets billing mail in place of the user's own address."""
    phone: Part = ""


class AddressChange(Input):
    address: Address


class InvoiceListing(Reply):
    order_id: int
    order_number: str
    account_id: int | None
    name: str
    date: TimeText
    status: str
    """A label: `Pending payment`, `On hold`, `Failed`, `Completed`, `Refunded` or `Cancelled`."""
    payable: bool
    total: TwoDecimals
    currency: str


class Detail(Reply):
    key: Literal["Details"] = "Details"
    value: str


class LineItem(Reply):
    name: str
    quantity: int | float = 1
    total: str
    """For display, as in `$25.00`."""
    amount: TwoDecimals
    description: list[Detail] = Field(default_factory=list)


class ShownInvoice(Reply):
    order_id: int
    order_number: str
    account_id: int | None
    account_name: str
    billed_to: list[str]
    created_at: UnixTime
    period: str
    status: Status
    payable: bool
    failure: str
    """Why the last payment failed."""
    line_items: list[LineItem]
    payment_method: str
    paid_on: TimeText | Literal[""]
    total: TwoDecimals
    """As issued. A refund is a negative line, and is also in `refunded`."""
    refunded: TwoDecimals
    currency: str

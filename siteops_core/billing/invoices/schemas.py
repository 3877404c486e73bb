from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from siteops_core.base.schemas import Email, Input, Line, NumberAsText, Reply, TimeText, UnixTime
from siteops_core.billing.invoices.models import Status
from siteops_core.billing.plans.money import TwoDecimals
from siteops_core.billing.tax.amounts import Tax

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
    country: Annotated[Part, AfterValidator(lambda text: text.upper() if len(text) == 2 else text)] = "US"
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


class ShownCreditNote(Reply):
    credit_note_id: int
    number: str
    created_at: TimeText
    reason: str
    net: TwoDecimals
    taxes: list[Tax]
    total: TwoDecimals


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
    net: TwoDecimals
    taxes: list[Tax]
    tax_note: str
    """Why no tax is charged, such as the wording for a reverse charge."""
    issuer_tax_number: str
    customer_tax_number: str
    credit_notes: list[ShownCreditNote]
    total: TwoDecimals
    """With tax, as issued. A refund is a negative line, and is also in `refunded`."""
    refunded: TwoDecimals
    refund_owed: TwoDecimals
    """The part of `refunded` that the bank sent back, and that the customer is still owed."""
    currency: str

from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field

from siteops_core.base.patterns import matching
from siteops_core.base.schemas import Id, Input, Line, NumberAsText, Reply, Said, TimeText, if_given
from siteops_core.billing.invoices.models import Status
from siteops_core.sdk import MethodKind

VendorId = Annotated[
    str, matching(r"^([A-Za-z][A-Za-z0-9_-]{0,254})?$", "must be an id from the processor's form, never a number")
]
"""It starts with a letter, so a card number is refused before it can be passed on."""


class PayInvoice(Input):
    value: Id
    """The invoice's `order_id`."""
    payment_id: Annotated[Line, NumberAsText] | None = None
    """The `token` of a saved method."""
    source_id: VendorId | None = None
    """In its place, a new card's id from the processor's form."""


class PaymentResult(Reply):
    result: Literal["success", "requires_action"]
    """With `requires_action` the bank wants to hear from the payer: use `redirect` or `client_secret`."""
    message: str
    status: Status
    """The invoice's. A bank debit leaves it `on-hold`."""
    redirect: str | None = if_given()
    client_secret: str | None = if_given()


class PaidElsewhere(Input):
    payment_method: Line = ""
    """Printed on the invoice, such as `Bank transfer`."""


class NewCard(Input):
    source_id: Annotated[VendorId, Field(min_length=1)]


class MethodFacts(Reply):
    brand: str
    last4: str
    gateway: str
    bank_name: str | None = if_given()
    account_type: str | None = if_given()


class ShownMethod(Reply):
    type: MethodKind
    token: int | str
    is_default: bool
    verified: bool
    expires: str | None
    method: MethodFacts


class StartedSetup(Reply):
    client_secret: str
    setup_intent_id: str


class NewBankAccount(Input):
    setup_intent_id: VendorId = ""


class BankAccountAdded(Said):
    token_id: str
    verified: bool


class Deposits(Input):
    token_id: Line = ""
    amounts: list[Annotated[Line, NumberAsText]] = Field(default_factory=list, max_length=10)
    """The two deposits, in cents."""
    descriptor_code: Line = ""
    """In their place, the code on the statement, if the bank got only one deposit."""


class DepositsOfUser(Deposits):
    user_id: Id


class PendingBankAccount(Reply):
    token_id: str
    user_id: int
    user_name: str
    user_email: str
    bank_name: str
    account_type: str
    last4: str
    added_date: TimeText


class WantedRefund(Input):
    amount: Annotated[Decimal, Field(gt=0, lt=10**12)] | None = None
    """With tax. Left out, it is all that has not been refunded yet."""
    reason: Line = ""
    """Printed on the credit note."""
    reference: Line = ""
    """Requests with the same reference are one refund. By default, so are those with the same amount and reason."""

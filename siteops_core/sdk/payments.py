"""Payment processors. A browser gives card and account numbers to the processor, and SiteOps sees only its ids."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum

from siteops_core.sdk.drivers import Driver, ability


class MethodKind(StrEnum):
    CARD = "card"
    BANK = "ach"


class PaymentState(StrEnum):
    PREPARED = "prepared"
    NEEDS_ACTION = "needs_action"
    PROCESSING = "processing"
    FAILED = "failed"
    CANCELLED = "cancelled"
    SUCCEEDED = "succeeded"


class SetupState(StrEnum):
    INCOMPLETE = "incomplete"
    UNVERIFIED = "unverified"
    """It waits for its micro-deposits to be confirmed, or is being checked."""
    VERIFIED = "verified"


@dataclass(frozen=True, kw_only=True)
class PaymentMethod:
    id: str
    kind: MethodKind
    customer_id: str
    """Empty until the method is attached to a customer."""
    brand: str
    """The card's brand, or the bank's name."""
    last4: str
    expires: str = ""
    """`MM/YY`."""
    account_type: str = ""


@dataclass(frozen=True, kw_only=True)
class MethodSetup:
    """A browser's attempt to save a card or a bank account."""

    id: str
    customer_id: str
    state: SetupState
    client_secret: str
    method_id: str = ""


@dataclass(frozen=True, kw_only=True)
class PaymentOrder:
    customer_id: str
    method_id: str
    kind: MethodKind
    amount: Decimal
    """In whole units: 12.50 is twelve dollars and a half."""
    currency: str
    """A three-letter currency code in upper case, such as `USD`."""
    description: str
    reference: str
    """The invoice's id."""
    return_url: str = ""
    """Where the payer goes after authenticating. Empty when nobody is there to do so."""


@dataclass(frozen=True, kw_only=True)
class Payment:
    id: str
    state: PaymentState
    reason: str = ""
    """Why it failed, in words for the payer."""
    client_secret: str = ""
    action_url: str = ""
    """Where the payer authenticates."""
    refunded: Decimal = Decimal(0)
    """The amount that was refunded, not counting refunds that have failed."""
    disputed: bool = False


@dataclass(frozen=True, kw_only=True)
class PaymentRefund:
    amount: Decimal
    failure: str = ""
    """Why the money came back. Empty while it is on its way, and once it has arrived."""


@dataclass(frozen=True, kw_only=True)
class PaymentNews:
    """What a webhook is about. SiteOps fetches its current state, so a late or repeated webhook does no harm."""

    payment_id: str = ""
    setup_id: str = ""
    method_id: str = ""


class Payments(Driver):
    """Saves payment methods and charges them.

    A charge has two steps, so that its id is stored before money moves. A call that is repeated with the same `key`
    must do nothing new. The `words` of a `VendorRefused` are shown to the payer.
    """

    kind = "payments"

    @ability
    def browser_values(self) -> Mapping[str, str]:
        """What the processor's payment form needs, such as `publishable_key`. Any user may see it."""
        raise NotImplementedError

    @ability
    def add_customer(self, name: str, email: str, key: str) -> str:
        """Its id."""
        raise NotImplementedError

    @ability
    def has_customer(self, customer_id: str) -> bool:
        """False for one that was deleted, or was made under other keys. SiteOps then adds a new one."""
        raise NotImplementedError

    @ability
    def save_card(self, customer_id: str, method_id: str) -> PaymentMethod:
        """Keep a card that a browser has entered. Refuse anything else, and another customer's card."""
        raise NotImplementedError

    @ability
    def method(self, method_id: str) -> PaymentMethod:
        """The method as it is now."""
        raise NotImplementedError

    @ability
    def remove_method(self, method_id: str) -> None:
        """One that is already gone is no error."""
        raise NotImplementedError

    @ability
    def start_setup(self, customer_id: str, kind: MethodKind) -> MethodSetup:
        """Let a browser save a method for the customer."""
        raise NotImplementedError

    @ability
    def setup(self, setup_id: str) -> MethodSetup:
        """The setup as it is now."""
        raise NotImplementedError

    @ability
    def verify_deposits(self, setup_id: str, amounts: Sequence[int], code: str) -> MethodSetup:
        """Confirm a bank account by two amounts in cents, or else by the code on the statement."""
        raise NotImplementedError

    @ability
    def prepare_payment(self, order: PaymentOrder, key: str) -> Payment:
        """Make a payment that moves no money yet."""
        raise NotImplementedError

    @ability
    def confirm_payment(self, payment_id: str, order: PaymentOrder, key: str) -> Payment:
        """Charge it, at most once whatever the key. A decline is a `FAILED` payment, not an error."""
        raise NotImplementedError

    @ability
    def payment(self, payment_id: str) -> Payment:
        """The payment as it is now."""
        raise NotImplementedError

    @ability
    def cancel_payment(self, payment_id: str) -> Payment:
        """Cancel it if it is not too late, and return it as it then is."""
        raise NotImplementedError

    @ability
    def refund_payment(self, payment_id: str, amount: Decimal, key: str) -> Payment:
        """Pay that much back, at most once for a key however late it comes again. Returns the payment as it then is."""
        raise NotImplementedError

    @ability
    def refunds(self, payment_id: str) -> Sequence[PaymentRefund]:
        """All refunds of the payment as they are now, those that failed too."""
        raise NotImplementedError

    @ability
    def smallest_charge(self, currency: str) -> Decimal:
        """A smaller balance is carried to the next invoice. It must not call the processor."""
        raise NotImplementedError

    @ability
    def read_webhook(self, body: bytes, headers: Mapping[str, str]) -> PaymentNews:
        """Raise `CredentialsRefused` unless the processor signed it, lately."""
        raise NotImplementedError

"""Stripe's objects, and what they are in the SDK's terms."""

from decimal import Decimal

from siteops_core import sdk

STRIPE_TYPES = {sdk.MethodKind.CARD: "card", sdk.MethodKind.BANK: "us_bank_account"}
_WHOLE = "BIF CLP DJF GNF JPY KMF KRW MGA PYG RWF UGX VND VUV XAF XOF XPF"
_THOUSANDTHS = "BHD JOD KWD OMR TND"
SMALLEST_CHARGES = {
    **dict.fromkeys(("USD", "AUD", "CAD", "CHF", "EUR", "NZD", "SGD"), "0.50"),
    "GBP": "0.30",
    "DKK": "2.50",
    "NOK": "3",
    "SEK": "3",
    "PLN": "2",
    "JPY": "50",
}
_PAYMENT_STATES = {
    "requires_confirmation": sdk.PaymentState.PREPARED,
    "requires_action": sdk.PaymentState.NEEDS_ACTION,
    "requires_payment_method": sdk.PaymentState.FAILED,
    "canceled": sdk.PaymentState.CANCELLED,
    "succeeded": sdk.PaymentState.SUCCEEDED,
}
_SETUP_STATES = {
    "requires_action": sdk.SetupState.UNVERIFIED,
    "processing": sdk.SetupState.UNVERIFIED,
    "succeeded": sdk.SetupState.VERIFIED,
}


def decimals(currency: str) -> int:
    """By Stripe's own list, which is not quite ISO's."""
    return 0 if currency.upper() in _WHOLE.split() else 3 if currency.upper() in _THOUSANDTHS.split() else 2


class Identified(sdk.Values):
    id: str


class Customer(Identified):
    deleted: bool = False


class Listing(sdk.Values):
    data: list[Identified]


class _Instrument(sdk.Values):
    last4: str
    brand: str | None = None
    bank_name: str | None = None
    account_type: str | None = None
    exp_month: int | None = None
    exp_year: int = 0


class Method(Identified):
    customer: str | None = None
    card: _Instrument | None = None
    us_bank_account: _Instrument | None = None

    def as_method(self) -> sdk.PaymentMethod:
        if (found := self.card or self.us_bank_account) is None:
            words = "Only cards and US bank accounts can be used."
            raise sdk.VendorRefused(words, provider="payments", words=words)
        return sdk.PaymentMethod(
            id=self.id,
            kind=sdk.MethodKind.CARD if self.card else sdk.MethodKind.BANK,
            customer_id=self.customer or "",
            brand=found.bank_name or (found.brand or "").title(),
            last4=found.last4,
            expires=f"{found.exp_month:02}/{found.exp_year % 100:02}" if found.exp_month else "",
            account_type=found.account_type or "",
        )


class SetupIntent(Identified):
    status: str
    customer: str | None = None
    client_secret: str | None = None
    payment_method: str | None = None

    def as_setup(self) -> sdk.MethodSetup:
        return sdk.MethodSetup(
            id=self.id,
            customer_id=self.customer or "",
            state=_SETUP_STATES.get(self.status, sdk.SetupState.INCOMPLETE),
            client_secret=self.client_secret or "",
            method_id=self.payment_method or "",
        )


class Refund(Identified):
    amount: int
    currency: str
    status: str | None = None
    failure_reason: str | None = None
    metadata: dict[str, str] = {}

    def as_refund(self) -> sdk.PaymentRefund:
        reason = (self.failure_reason or "no reason given").replace("_", " ")
        return sdk.PaymentRefund(
            amount=Decimal(self.amount).scaleb(-decimals(self.currency)),
            failure=reason if self.status in ("failed", "canceled") else "",
        )


class Refunds(sdk.Values):
    data: list[Refund]


class _Charge(sdk.Values):
    amount_refunded: int = 0
    disputed: bool = False


class _Failure(sdk.Values):
    message: str | None = None


class _Redirect(sdk.Values):
    url: str | None = None


class _Action(sdk.Values):
    redirect_to_url: _Redirect | None = None


class PaymentIntent(Identified):
    status: str
    currency: str
    client_secret: str | None = None
    latest_charge: _Charge | str | None = None
    last_payment_error: _Failure | None = None
    next_action: _Action | None = None

    def as_payment(self) -> sdk.Payment:
        charge = self.latest_charge if isinstance(self.latest_charge, _Charge) else _Charge()
        redirect = (self.next_action or _Action()).redirect_to_url or _Redirect()
        return sdk.Payment(
            id=self.id,
            state=_PAYMENT_STATES.get(self.status, sdk.PaymentState.PROCESSING),
            reason=(self.last_payment_error or _Failure()).message or "",
            client_secret=self.client_secret or "",
            action_url=redirect.url or "",
            refunded=Decimal(charge.amount_refunded).scaleb(-decimals(self.currency)),
            disputed=charge.disputed,
        )

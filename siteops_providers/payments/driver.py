from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import Field, SecretStr, ValidationError

from siteops_core import sdk
from siteops_providers.payments.replies import (
    SMALLEST_CHARGES,
    STRIPE_TYPES,
    Customer,
    Identified,
    Listing,
    Method,
    PaymentIntent,
    Refund,
    Refunds,
    SetupIntent,
    decimals,
)

# The library is imported where it is used, since every process loads every driver and few take a payment.
if TYPE_CHECKING:
    from stripe._v1_services import V1Services

Shape = TypeVar("Shape", bound=sdk.Values)


class Keys(sdk.Values):
    secret_key: SecretStr
    """A secret key, or a restricted one that may write customers, payment methods, refunds and intents."""
    publishable_key: str = Field(default="", pattern=r"^(pk_\w+)?$")
    """The key for the payment form in a browser."""
    webhook_secret: SecretStr = SecretStr("")
    """The signing secret of the webhook endpoint. Without it, late outcomes arrive by polling alone."""


class Payments(sdk.Payments):
    """Stripe."""

    slug = "payments"
    base_url = "https://api.stripe.com"
    Credentials = Keys
    credentials: Keys

    def verify(self) -> None:
        self._call(Listing, lambda api: api.customers.list({"limit": 1}))

    def browser_values(self) -> Mapping[str, str]:
        return {"publishable_key": self.credentials.publishable_key}

    def add_customer(self, name: str, email: str, key: str) -> str:
        return self._call(
            Identified, lambda api: api.customers.create({"name": name, "email": email}, {"idempotency_key": key})
        ).id

    def has_customer(self, customer_id: str) -> bool:
        try:
            return not self._call(Customer, lambda api: api.customers.retrieve(customer_id)).deleted
        except sdk.VendorRefused as refusal:
            if refusal.status != 404:
                raise
            return False

    def save_card(self, customer_id: str, method_id: str) -> sdk.PaymentMethod:
        found = self.method(method_id)
        if found.kind is not sdk.MethodKind.CARD or found.customer_id not in ("", customer_id):
            raise self._refusal("That is not a card of yours. Enter the card again.")
        if found.customer_id:
            return found
        return self._call(
            Method, lambda api: api.payment_methods.attach(method_id, {"customer": customer_id})
        ).as_method()

    def method(self, method_id: str) -> sdk.PaymentMethod:
        return self._call(Method, lambda api: api.payment_methods.retrieve(method_id)).as_method()

    def remove_method(self, method_id: str) -> None:
        try:
            self._call(Identified, lambda api: api.payment_methods.detach(method_id))
        except sdk.VendorRefused as refusal:
            if refusal.status != 404 and self.method(method_id).customer_id:
                raise

    def start_setup(self, customer_id: str, kind: sdk.MethodKind) -> sdk.MethodSetup:
        fields: Any = {"customer": customer_id, "allowed_payment_method_types": [STRIPE_TYPES[kind]]}
        return self._call(SetupIntent, lambda api: api.setup_intents.create(fields)).as_setup()

    def setup(self, setup_id: str) -> sdk.MethodSetup:
        return self._call(SetupIntent, lambda api: api.setup_intents.retrieve(setup_id)).as_setup()

    def verify_deposits(self, setup_id: str, amounts: Sequence[int], code: str) -> sdk.MethodSetup:
        proof: Any = {"amounts": list(amounts)} if amounts else {"descriptor_code": code}
        return self._call(SetupIntent, lambda api: api.setup_intents.verify_microdeposits(setup_id, proof)).as_setup()

    def prepare_payment(self, order: sdk.PaymentOrder, key: str) -> sdk.Payment:
        if order.currency == "UGX":
            raise self._refusal("Shillings cannot be charged, since Stripe describes their amounts in two ways.")
        fields: Any = {
            "amount": int(order.amount.scaleb(decimals(order.currency))),
            "currency": order.currency.lower(),
            "customer": order.customer_id,
            "payment_method": order.method_id,
            "allowed_payment_method_types": [STRIPE_TYPES[order.kind]],
            "description": order.description,
            "metadata": {"invoice": order.reference},
        }
        if order.return_url and order.kind is sdk.MethodKind.CARD:
            fields["setup_future_usage"] = "off_session"  # Authenticating now then also covers later renewals.
        return self._call(
            PaymentIntent, lambda api: api.payment_intents.create(fields, {"idempotency_key": key})
        ).as_payment()

    def confirm_payment(self, payment_id: str, order: sdk.PaymentOrder, key: str) -> sdk.Payment:
        fields: Any = {"return_url": order.return_url} if order.return_url else {"off_session": True}
        try:
            return self._call(
                PaymentIntent, lambda api: api.payment_intents.confirm(payment_id, fields, {"idempotency_key": key})
            ).as_payment()
        except sdk.VendorRefused as refusal:
            found = self.payment(payment_id)
            if found.state is sdk.PaymentState.PREPARED:
                return sdk.Payment(id=payment_id, state=sdk.PaymentState.FAILED, reason=refusal.words)
            return found

    def payment(self, payment_id: str) -> sdk.Payment:
        return self._call(
            PaymentIntent, lambda api: api.payment_intents.retrieve(payment_id, {"expand": ["latest_charge"]})
        ).as_payment()

    def cancel_payment(self, payment_id: str) -> sdk.Payment:
        with suppress(sdk.VendorRefused):
            return self._call(PaymentIntent, lambda api: api.payment_intents.cancel(payment_id)).as_payment()
        return self.payment(payment_id)

    def refund_payment(self, payment_id: str, amount: Decimal, key: str) -> sdk.Payment:
        # Stripe forgets an idempotency key after a day, so the refund itself carries it too.
        made = self._refunds(payment_id)
        if (refund := next((each for each in made if each.metadata.get("key") == key), None)) is None:
            currency = self._call(PaymentIntent, lambda api: api.payment_intents.retrieve(payment_id)).currency
            fields: Any = {"payment_intent": payment_id, "amount": int(amount.scaleb(decimals(currency)))}
            fields["metadata"] = {"key": key}
            refund = self._call(Refund, lambda api: api.refunds.create(fields, {"idempotency_key": key}))
        if failure := refund.as_refund().failure:
            raise self._refusal(f"The refund has failed ({failure}).")
        return self.payment(payment_id)

    def refunds(self, payment_id: str) -> Sequence[sdk.PaymentRefund]:
        return [each.as_refund() for each in self._refunds(payment_id)]

    def smallest_charge(self, currency: str) -> Decimal:
        return Decimal(SMALLEST_CHARGES.get(currency, 0))

    def read_webhook(self, body: bytes, headers: Mapping[str, str]) -> sdk.PaymentNews:
        import stripe

        if not (secret := self.credentials.webhook_secret.get_secret_value()):
            raise sdk.CredentialsRefused("No webhook secret is set.", provider=self.slug)
        try:
            event = stripe.Webhook.construct_event(body, headers.get("Stripe-Signature", ""), secret)
        except (stripe.SignatureVerificationError, ValueError, TypeError):
            raise sdk.CredentialsRefused("The signature is wrong or too old.", provider=self.slug) from None
        about = event.to_dict().get("data", {}).get("object", {})
        ids = {about.get("object"): about.get("id", "")}
        return sdk.PaymentNews(
            payment_id=ids.get("payment_intent") or about.get("payment_intent") or "",
            setup_id=ids.get("setup_intent", ""),
            method_id=ids.get("payment_method", ""),
        )

    def _refunds(self, payment_id: str) -> list[Refund]:
        return self._call(Refunds, lambda api: api.refunds.list({"payment_intent": payment_id, "limit": 100})).data

    def _call(self, shape: type[Shape], call: Callable[["V1Services"], Any]) -> Shape:
        try:
            return self._exchange(shape, call)
        except sdk.ProviderError as error:
            self.on_failure(error)
            raise

    def _exchange(self, shape: type[Shape], call: Callable[["V1Services"], Any]) -> Shape:
        import stripe

        self.before_call()
        http = stripe.RequestsClient(timeout=30)
        key = self.credentials.secret_key.get_secret_value()
        client = stripe.StripeClient(
            key, base_addresses={"api": self.base_url}, max_network_retries=2, http_client=http
        )
        try:
            return shape.model_validate(call(client.v1).to_dict())
        except stripe.APIConnectionError:
            raise sdk.OutcomeUnknown("Stripe did not answer.", provider=self.slug) from None
        except stripe.StripeError as error:
            raise self._failure(error.http_status or 500, (error.user_message or "").replace(key, "[hidden]")) from None
        except (ValidationError, AttributeError):
            raise sdk.VendorUnavailable("Stripe's reply cannot be read.", provider=self.slug) from None
        finally:
            http.close()  # type: ignore[no-untyped-call]

    def _failure(self, status: int, words: str) -> sdk.ProviderError:
        if status in (401, 403):
            return sdk.CredentialsRefused("Stripe refused the secret key.", provider=self.slug)
        if status == 429:
            return sdk.RateLimited("Stripe asks for fewer calls.", provider=self.slug)
        # A 409 means that the same call is still running, and that may yet succeed.
        if status in (400, 402, 404):
            return self._refusal(words, status)
        return sdk.VendorUnavailable(f"Stripe failed (HTTP {status}).", provider=self.slug)

    def _refusal(self, words: str, status: int = 400) -> sdk.VendorRefused:
        return sdk.VendorRefused(words, provider=self.slug, status=status, words=words)

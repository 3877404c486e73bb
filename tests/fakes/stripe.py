"""Stripe's API. It replays a repeated idempotency key, errors included, and refuses fields that it does not know."""

import hashlib
import hmac
import itertools
import json
import threading
import time
from copy import deepcopy
from urllib.parse import parse_qsl

from tests.fakes.routed import RoutedFake, route
from tests.fakes.server import Answer

KEY, WEBHOOK_SECRET = "sk_test_of_the_fake", "whsec_of_the_fake"
TYPES = "allowed_payment_method_types[0]"
PAYMENT_FIELDS = {"amount", "currency", "customer", "payment_method", "description", "setup_future_usage", TYPES}
DECLINE = "Your card has insufficient funds."
UNAUTHENTICATED = "Your card was declined. This transaction requires authentication."


def error(status, message, kind="invalid_request_error", **fields):
    return Answer(status, {"error": {"type": kind, "message": message, **fields}})


def outage():
    """An error that the library does not try again."""
    return Answer(500, {"error": {"type": "api_error", "message": "Broken"}}, {"Stripe-Should-Retry": "false"})


def signed(event, secret=WEBHOOK_SECRET, age=0):
    body, moment = json.dumps(event).encode(), int(time.time()) - age
    digest = hmac.new(secret.encode(), f"{moment}.".encode() + body, hashlib.sha256).hexdigest()
    return body, {"Stripe-Signature": f"t={moment},v1={digest}"}


class Stripe(RoutedFake):
    """`charges` holds each movement of money, and `events` all that a webhook would be sent."""

    def __init__(self):
        super().__init__()
        self.customers, self.methods, self.setups, self.payments, self.charges, self.events = {}, {}, {}, {}, [], []
        self.refunds = {}
        self.after_charging = lambda: None
        self._numbers, self._replies, self._keys, self._manner = itertools.count(1), {}, threading.Lock(), {}
        self.card(method_id="pm_card_visa")
        self.card("declines", method_id="pm_card_chargeCustomerFail")

    # What a browser, a bank or Stripe's own dashboard does.

    def card(self, manner="pays", last4="4242", method_id=None):
        """`manner` is pays, declines, authenticates or unusable."""
        facts = {"brand": "visa", "last4": last4, "exp_month": 4, "exp_year": 2031}
        made = self._new(self.methods, "pm", "payment_method", method_id, type="card", card=facts, customer=None)
        self._manner[made["id"]] = manner
        return made["id"]

    def enter_bank_account(self, setup_id, *, instantly=False):
        facts = {"bank_name": "First Bank", "last4": "6789", "account_type": "checking"}
        made = self._new(self.methods, "pm", "payment_method", type="us_bank_account", us_bank_account=facts)
        made["customer"] = None
        self.setups[setup_id] |= {"payment_method": made["id"], "status": "requires_action", "tries": 0}
        if instantly:
            self.verify(setup_id)

    def verify(self, setup_id):
        setup = self.setups[setup_id]
        setup["status"], self.methods[setup["payment_method"]]["customer"] = "succeeded", setup["customer"]
        self._announce("setup_intent.succeeded", setup)

    def settle(self, failure=None):
        """End the payment that waits for the payer or for the bank."""
        (payment,) = (each for each in self.payments.values() if each["status"] in ("processing", "requires_action"))
        self._fail(payment, failure) if failure else self._charge(payment)

    def change_charge(self, kind, **fields):
        self._announce(kind, self.charges[-1] | fields)
        self.charges[-1] |= fields

    def send_refund_back(self):
        refund = [*self.refunds.values()][-1]
        refund |= {"status": "failed", "failure_reason": "expired_or_canceled_card"}
        self.charges[-1]["amount_refunded"] -= refund["amount"]
        self._announce("charge.refund.updated", refund)

    def refund_by_hand(self, amount):
        self._pay_back(self.charges[-1], amount, {})

    def detach(self, method_id):
        self.methods[method_id] |= {"customer": None, "is_spent": True}
        self._announce("payment_method.detached", self.methods[method_id])

    @property
    def charged(self):
        return [each["amount"] for each in self.charges]

    # The API.

    def refusal(self, call):
        return None if call.headers["Authorization"] == f"Bearer {KEY}" else error(401, "Invalid API Key provided")

    def _usual(self, call):
        call.form = dict(parse_qsl(call.body.decode()))
        key = call.headers["Idempotency-Key"] or object()
        with self._keys:
            if key not in self._replies:
                answer = super()._usual(call)
                answer = error(404, "No such object", code="resource_missing") if answer.status == 404 else answer
                self._replies[key] = (call.path, call.form), deepcopy(answer)
            asked, answer = self._replies[key]
        return answer if asked == (call.path, call.form) else error(400, "The key is used.", "idempotency_error")

    def forget_keys(self):
        """As happens after a day."""
        self._replies.clear()

    @route("GET", "/v1/customers")
    def _customers(self, call):
        return {"object": "list", "data": list(self.customers.values())[:1], "has_more": False}

    @route("GET", "/v1/customers/{}")
    def _customer(self, call, customer_id):
        return self.customers[customer_id]

    @route("POST", "/v1/customers")
    def _add_customer(self, call):
        return _unknown(call, {"name", "email"}) or self._new(self.customers, "cus", "customer", **call.form)

    @route("GET", "/v1/payment_methods/{}")
    def _method(self, call, method_id):
        return self.methods[method_id]

    @route("POST", "/v1/payment_methods/{}/attach")
    def _attach(self, call, method_id):
        method, customer = self.methods[method_id], self.customers[call.form["customer"]]["id"]
        if method["customer"] not in (None, customer) or method.get("is_spent"):
            return error(400, "The payment method cannot be attached again.")
        if self._manner[method_id] == "unusable":
            return error(402, "Your card's security code is incorrect.", "card_error", code="incorrect_cvc")
        method["customer"] = customer
        return method

    @route("POST", "/v1/payment_methods/{}/detach")
    def _detach(self, call, method_id):
        if not self.methods[method_id]["customer"]:
            return error(400, "The payment method is not attached to a customer.")
        self.detach(method_id)
        return self.methods[method_id]

    @route("POST", "/v1/setup_intents")
    def _add_setup(self, call):
        fields = {"customer": call.form["customer"], "status": "requires_payment_method", "payment_method": None}
        return _unknown(call, {"customer", TYPES}) or self._new(self.setups, "seti", "setup_intent", **fields)

    @route("GET", "/v1/setup_intents/{}")
    def _setup(self, call, setup_id):
        return self.setups[setup_id]

    @route("POST", "/v1/setup_intents/{}/verify_microdeposits")
    def _verify(self, call, setup_id):
        if (setup := self.setups[setup_id])["status"] != "requires_action":
            return error(400, "This SetupIntent awaits no verification.")
        if sorted(call.form.values()) in (["32", "45"], ["SM11AA"]):
            self.verify(setup_id)
            return setup
        setup["tries"] += 1
        if setup["tries"] < 3:
            return error(400, "The amounts do not match the deposits.")
        setup |= {"status": "requires_payment_method", "payment_method": None}
        return error(400, "You have exceeded the number of allowed verification attempts.")

    @route("POST", "/v1/payment_intents")
    def _add_payment(self, call):
        form, method = call.form, self.methods[call.form["payment_method"]]
        if refusal := _unknown(call, {*PAYMENT_FIELDS, "metadata[invoice]"}):
            return refusal
        if int(form["amount"]) < 50:
            return error(400, "Amount must be at least $0.50 usd", code="amount_too_small")
        if (method["customer"], method["type"]) != (form["customer"], form[TYPES]):
            return error(400, "The payment method does not belong to the customer.")
        fields = form | {"amount": int(form["amount"]), "status": "requires_confirmation", "latest_charge": None}
        return self._new(self.payments, "pi", "payment_intent", **fields)

    @route("GET", "/v1/payment_intents/{}")
    def _payment(self, call, payment_id):
        payment = self.payments[payment_id]
        charge = next((each for each in self.charges if each["id"] == payment["latest_charge"]), None)
        return payment | ({"latest_charge": charge} if call.query.get("expand[0]") == "latest_charge" else {})

    @route("POST", "/v1/payment_intents/{}/confirm")
    def _confirm(self, call, payment_id):
        payment = self.payments[payment_id]
        if refusal := _unknown(call, {"return_url", "off_session"}):
            return refusal
        if payment["status"] != "requires_confirmation":
            return error(400, f"This PaymentIntent is {payment['status']}.", code="payment_intent_unexpected_state")
        manner = self._manner.get(payment["payment_method"], "debits")
        if manner == "declines" or (manner == "authenticates" and "off_session" in call.form):
            self._fail(payment, reason := DECLINE if manner == "declines" else UNAUTHENTICATED)
            return error(402, reason, "card_error", code="card_declined", payment_intent=payment)
        if manner == "authenticates":
            action = {"type": "redirect_to_url", "redirect_to_url": {"url": f"{self.url}/bank/{payment_id}"}}
            payment |= {"status": "requires_action", "next_action": action}
        elif manner == "debits":
            payment["status"] = "processing"
            self._announce("payment_intent.processing", payment)
        else:
            self._charge(payment)
        return payment

    @route("POST", "/v1/payment_intents/{}/cancel")
    def _cancel(self, call, payment_id):
        if (payment := self.payments[payment_id])["status"] in ("succeeded", "processing", "canceled"):
            return error(400, f"This PaymentIntent is {payment['status']}.", code="payment_intent_unexpected_state")
        payment |= {"status": "canceled", "next_action": None, "last_payment_error": None}
        self._announce("payment_intent.canceled", payment)
        return payment

    @route("GET", "/v1/refunds")
    def _refunds(self, call):
        own = [each for each in self.refunds.values() if each["payment_intent"] == call.query["payment_intent"]]
        return {"object": "list", "data": own, "has_more": False}

    @route("POST", "/v1/refunds")
    def _refund(self, call):
        payment_id, amount = call.form["payment_intent"], int(call.form["amount"])
        [charge] = (each for each in self.charges if each["payment_intent"] == payment_id)
        if refusal := _unknown(call, {"payment_intent", "amount", "metadata[key]"}):
            return refusal
        if charge["disputed"] or charge["amount_refunded"] + amount > charge["amount"]:
            return error(400, "This charge cannot be refunded by that amount.")
        return self._pay_back(charge, amount, {"key": call.form["metadata[key]"]})

    def _pay_back(self, charge, amount, metadata):
        charge["amount_refunded"] += amount
        self._announce("charge.refunded", charge)
        facts = {"payment_intent": charge["payment_intent"], "currency": charge["currency"], "amount": amount}
        return self._new(self.refunds, "re", "refund", status="succeeded", metadata=metadata, **facts)

    def _charge(self, payment):
        facts = {"amount": payment["amount"], "currency": payment["currency"], "payment_intent": payment["id"]}
        self.charges.append(self._new({}, "ch", "charge", **facts, amount_refunded=0, disputed=False))
        payment |= {"status": "succeeded", "next_action": None, "latest_charge": self.charges[-1]["id"]}
        self._announce("payment_intent.succeeded", payment)
        self.after_charging()

    def _fail(self, payment, reason):
        payment |= {"status": "requires_payment_method", "next_action": None, "last_payment_error": {"message": reason}}
        self._announce("payment_intent.payment_failed", payment)

    def _announce(self, kind, about):
        self.events.append(self._new({}, "evt", "event", type=kind, data={"object": deepcopy(about)}))

    def _new(self, table, prefix, kind, name=None, /, **fields):
        name = name or f"{prefix}_{next(self._numbers)}"
        secret = {"client_secret": f"{name}_secret"} if kind.endswith("intent") else {}
        table[name] = {"id": name, "object": kind, **secret, **fields}
        return table[name]


def _unknown(call, known):
    return next((error(400, f"Received unknown parameter: {name}") for name in call.form.keys() - known), None)

import pytest

from siteops_core.sdk.testing.payments import PaymentsContract
from siteops_providers.payments.driver import Payments
from tests.fakes.stripe import DECLINE, KEY, WEBHOOK_SECRET, outage
from tests.harness.billing import Customer, text_of


class TestStripe(PaymentsContract):
    @pytest.fixture
    def driver(self, fake_stripe, monkeypatch):
        monkeypatch.setattr("stripe.HTTPClient._sleep_time_seconds", lambda *_: 0)
        return Payments({"secret_key": KEY, "webhook_secret": WEBHOOK_SECRET}, base_url=fake_stripe.url)


def primary(customer):
    return [each["method"]["last4"] for each in customer.methods if each["is_default"]]


def test_a_new_card_pays_and_becomes_primary(stripe, invoiced):
    invoiced.save(stripe.card(last4="1111"))
    assert invoiced.pay(source_id=stripe.card())["result"] == "success"

    assert (stripe.charged, invoiced.invoice["payment_method"]) == ([24000], "Visa ending in 4242")
    assert (primary(invoiced), invoiced.subjects()) == (["4242"], ["New invoice 1", "Receipt for invoice 1"])
    assert invoiced.pay(source_id=stripe.card(), expect=400)["code"] == "invoice_not_payable"
    assert invoiced.owner.get("/billing")["processor"] == {"provider": "payments", "publishable_key": "pk_test_1"}


@pytest.mark.parametrize("how", ["other keys", "deleted"])
def test_a_payer_whom_the_processor_no_longer_knows_can_pay_with_a_new_card(stripe, invoiced, how):
    invoiced.save(stripe.card(last4="1111"))
    (old,) = stripe.customers
    stripe.customers = {old: {"id": old, "object": "customer", "deleted": True}} if how == "deleted" else {}

    assert invoiced.pay(source_id=stripe.card())["status"] == "completed"
    invoiced.save(stripe.card())
    (new,) = stripe.customers.keys() - {old}
    assert ([each["customer"] for each in stripe.payments.values()], primary(invoiced)) == ([new], ["4242"])


def test_a_card_number_is_refused_in_words_and_goes_nowhere(stripe, invoiced):
    said = invoiced.pay(source_id="4242424242424242", expect=400)["message"]
    assert (said, stripe.calls) == ("source_id: must be an id from the processor's form, never a number", [])


def test_a_declined_card_says_why_and_leaves_the_invoice_payable(stripe, invoiced):
    good = invoiced.save(stripe.card())
    refusal = invoiced.pay(source_id=stripe.card("declines", "0341"), expect=400)

    assert (refusal["code"], refusal["message"], primary(invoiced)) == ("payment_failed", DECLINE, ["4242"])
    assert [invoiced.invoice[each] for each in ("status", "payable", "failure")] == ["failed", True, DECLINE]
    assert DECLINE in text_of(invoiced.mail()[-1])
    assert "security code" in invoiced.pay(source_id=stripe.card("unusable"), expect=400)["message"]
    assert (invoiced.pay(payment_id=good)["status"], stripe.charged) == ("completed", [24000])


@pytest.mark.parametrize("manner", ["pays", "declines", "authenticates"])
def test_auto_pay_tries_the_primary_card_once(stripe, customer, manner):
    customer.save(stripe.card(manner))
    customer.set_plan(auto_pay="true")
    customer.renew(), customer.renew()

    expected = (["Receipt for invoice 1"], [24000]) if manner == "pays" else (["Payment failed for invoice 1"], [])
    assert (customer.subjects(), stripe.charged, len(stripe.payments)) == (*expected, 1)


def test_without_auto_pay_a_saved_card_is_left_alone(stripe, customer):
    customer.save(stripe.card())
    assert (customer.renew()["status"], stripe.payments) == ("pending", {})


def test_auto_pay_waits_out_an_outage_and_after_a_day_mails_the_invoice(siteops, stripe, customer, clock):
    other = Customer(siteops, "Other")
    for each in (customer, other):
        each.save(stripe.card())
        each.set_plan(auto_pay="true")
    stripe.faults["POST /v1/payment_intents"] = [outage()] * 3
    with pytest.raises(Exception, match="Stripe failed"):
        customer.renew()
    assert customer.subjects() == other.subjects() == []

    clock(hours=25)
    customer.renew()
    assert (customer.subjects(), other.subjects()) == (["New invoice 1"], ["Receipt for invoice 2"])


def test_a_card_that_asks_for_authentication_pays_once_it_has_it(stripe, invoiced):
    reply = invoiced.pay(source_id=stripe.card("authenticates"))
    assert (reply["result"], reply["status"], primary(invoiced)) == ("requires_action", "pending", [])
    assert reply["redirect"].startswith(f"{stripe.url}/bank/") and reply["client_secret"]

    stripe.settle()
    assert invoiced.owner.post(f"/invoices/{invoiced.invoice['order_id']}/refresh")["status"] == "completed"
    assert (stripe.charged, primary(invoiced)) == ([24000], ["4242"])


@pytest.mark.parametrize("instead", ["another card", "mark-paid", "cancel", "a day passes"])
def test_an_abandoned_authentication_cannot_charge_later(siteops, stripe, invoiced, clock, instead):
    invoiced.pay(source_id=stripe.card("authenticates"))
    if instead == "another card":
        assert invoiced.pay(source_id=stripe.card())["status"] == "completed"
    elif instead == "a day passes":
        clock(hours=25)
        siteops.run_recurring("payments")
    else:
        siteops.admin.post(f"/invoices/{invoiced.invoice['order_id']}/{instead}", {})
    assert next(iter(stripe.payments.values()))["status"] == "canceled"


def test_an_authentication_that_we_have_not_heard_of_stops_a_second_card(stripe, invoiced):
    invoiced.pay(source_id=stripe.card("authenticates"))
    stripe.settle()
    assert invoiced.pay(source_id=stripe.card(), expect=400)["code"] == "invoice_not_payable"
    assert (stripe.charged, invoiced.invoice["status"]) == ([24000], "completed")


@pytest.mark.one_database
@pytest.mark.parametrize(
    ("currency", "price", "sent"), [("USD", "19.99", 1999), ("JPY", "1999.4", 1999), ("KWD", "19.99", 19990)]
)
def test_stripe_gets_each_currency_in_its_own_unit(siteops, stripe, customer, currency, price, sent):
    siteops.configure(currency=currency)
    customer.set_plan(price=price)
    customer.renew()
    customer.pay(source_id=stripe.card())
    assert [(each["amount"], each["currency"]) for each in stripe.charges] == [(sent, currency.lower())]


@pytest.mark.one_database
def test_ugandan_shillings_are_refused_before_stripe_is_asked_to_charge(siteops, stripe, customer):
    siteops.configure(currency="UGX")
    customer.set_plan(price="90000")
    customer.renew()
    assert "Shillings cannot be charged" in customer.pay(source_id=stripe.card(), expect=400)["message"]
    assert (stripe.payments, customer.invoice["payable"]) == ({}, True)


def test_an_amount_too_small_to_charge_says_so_where_the_minimum_is_not_known(siteops, stripe, customer):
    siteops.configure(currency="HKD")
    customer.set_plan(price="0.30")
    customer.renew()
    assert "at least $0.50" in customer.pay(source_id=stripe.card(), expect=400)["message"]


def test_one_method_is_primary_and_deleting_it_promotes_a_card(stripe, customer):
    first, second = (customer.save(stripe.card(last4=each)) for each in ("1111", "2222"))
    bank = customer.add_bank(stripe, instantly=True)
    assert (primary(customer), customer.methods[0]["expires"]) == (["1111"], "04/31")

    customer.owner.put(f"/billing/payment-methods/{bank}/primary")
    assert primary(customer) == ["6789"]
    customer.owner.put(f"/billing/payment-methods/{second}/primary")
    customer.owner.delete(f"/billing/payment-methods/{second}")
    assert ([each["token"] for each in customer.methods], primary(customer)) == ([first, bank], ["1111"])
    assert sum(bool(each["customer"]) for each in stripe.methods.values()) == 2


def test_nobody_pays_with_anothers_card(siteops, stripe, invoiced):
    token = Customer(siteops, "Other").save(card := stripe.card())
    invoiced.pay(payment_id=token, expect=404)
    assert "not a card of yours" in invoiced.pay(source_id=card, expect=400)["message"]
    assert stripe.payments == {}


@pytest.mark.one_database
def test_a_card_number_is_neither_passed_on_nor_echoed(stripe, customer):
    refusal = customer.owner.post("/billing/payment-methods", {"source_id": "4242424242424242"}, expect=400)
    assert "4242" not in str(refusal) and stripe.calls == []

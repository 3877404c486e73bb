"""Bank debits, webhooks, and polling."""

import pytest

from tests.fakes.stripe import signed
from tests.harness.billing import Customer, alerts, text_of


def deliver(siteops, *events, expect=200, **signing):
    for event in events:
        body, headers = signed(event, **signing)
        siteops.anonymous.post("/billing/webhook", body, headers=headers, expect=expect)


@pytest.fixture(params=["webhook", "polling"])
def hear(request, siteops, stripe):
    if request.param == "polling":
        return lambda: siteops.run_recurring("payments")
    return lambda: deliver(siteops, *reversed(stripe.events), *stripe.events)


@pytest.fixture
def debited(stripe, invoiced):
    assert invoiced.pay(payment_id=invoiced.add_bank(stripe, instantly=True))["status"] == "on-hold"
    return invoiced


def verify(customer, token, expect=200, **proof):
    return customer.owner.post("/billing/ach/verify", {"token_id": token, **proof}, expect=expect)


def test_a_bank_account_pays_only_after_its_deposits_are_confirmed(siteops, stripe, invoiced):
    token = invoiced.add_bank(stripe)
    assert [(each["token_id"], each["last4"]) for each in siteops.admin.get("/billing/ach/pending")] == [
        (token, "6789")
    ]
    assert [each["Subject"] for each in alerts(siteops)] == ["A bank account awaits verification"]
    assert invoiced.pay(payment_id=token, expect=400)["code"] == "not_verified"

    tries = {"missing_param": [], "invalid_amounts": [0.32, 0.45], "verify_error": [1, 2]}
    assert [verify(invoiced, token, 400, amounts=each)["code"] for each in tries.values()] == list(tries)
    verify(invoiced, token, amounts=["32", 45])
    assert [(each["verified"], each["is_default"]) for each in invoiced.methods] == [(True, True)]
    assert (invoiced.pay(payment_id=token)["status"], siteops.admin.get("/billing/ach/pending")) == ("on-hold", [])


def test_an_administrator_confirms_by_the_code_on_the_statement(siteops, stripe, customer):
    proof = {"user_id": customer.owner.user_id, "token_id": customer.add_bank(stripe), "descriptor_code": "sm11aa"}
    siteops.admin.post("/billing/ach/admin-verify", proof)
    assert customer.methods[0]["verified"]


def test_three_wrong_tries_remove_the_account_and_say_so(stripe, customer):
    token = customer.add_bank(stripe)
    refusals = [verify(customer, token, 400, amounts=[1, 2]) for _ in range(3)]
    assert "exceeded" in refusals[-1]["message"]
    assert (customer.methods, customer.subjects()) == ([], ["Your bank account could not be verified"])


def test_nobody_saves_anothers_setup(siteops, stripe, customer):
    customer.add_bank(stripe, instantly=True)
    other, body = Customer(siteops, "Other"), {"setup_intent_id": next(iter(stripe.setups))}
    assert other.owner.post("/billing/ach/payment-method", body, expect=400)["code"] == "add_payment_error"


def test_a_verification_on_the_processors_own_page_is_noticed(stripe, customer, hear):
    customer.add_bank(stripe)
    stripe.verify(next(iter(stripe.setups)))
    hear()
    assert customer.methods[0]["verified"]


def test_a_debit_that_clears_gives_one_receipt(siteops, stripe, debited, hear):
    hear()
    assert debited.pay(source_id=stripe.card(), expect=400)["code"] == "invoice_not_payable"
    siteops.admin.post(f"/invoices/{debited.invoice['order_id']}/mark-paid", {}, expect=400)
    stripe.settle()
    hear(), hear()
    assert (debited.invoice["status"], stripe.charged) == ("completed", [24000])
    assert debited.subjects() == ["New invoice 1", "Receipt for invoice 1"]


def test_a_debit_that_bounces_reopens_the_invoice_and_its_news_undoes_no_later_payment(stripe, debited, hear):
    stripe.settle("The account has insufficient funds.")
    hear()
    assert (debited.invoice["status"], debited.invoice["failure"]) == ("failed", "The account has insufficient funds.")
    debited.pay(source_id=stripe.card())
    hear()
    assert (debited.invoice["status"], stripe.charged) == ("completed", [24000])
    assert debited.subjects() == ["New invoice 1", "Payment failed for invoice 1", "Receipt for invoice 1"]


def test_a_forged_stale_or_untrue_webhook_changes_nothing(siteops, stripe, debited):
    lie = stripe.events[-1] | {"type": "payment_intent.succeeded"}
    lie["data"]["object"]["status"] = "succeeded"
    deliver(siteops, lie, secret="whsec_guessed", expect=400)
    deliver(siteops, lie, age=600, expect=400)
    for body in (b"", b"\xff", signed(lie)[0]):
        siteops.anonymous.post("/billing/webhook", body, headers={"Stripe-Signature": "t=x,v1=é"}, expect=400)
    deliver(siteops, lie, {"object": "event", "data": {"object": {"object": "payout", "id": "po_1"}}})
    assert debited.invoice["status"] == "on-hold"


def test_refunds_add_up_in_any_order_and_a_dispute_is_reported_once(siteops, stripe, invoiced):
    invoiced.pay(source_id=stripe.card())
    stripe.change_charge("charge.refunded", amount_refunded=4050)
    deliver(siteops, *stripe.events)
    assert (invoiced.invoice["status"], invoiced.invoice["line_items"][-1]["total"]) == ("completed", "-$40.50")

    stripe.change_charge("charge.refunded", amount_refunded=24000, disputed=True)
    deliver(siteops, *reversed(stripe.events))
    assert [invoiced.invoice[each] for each in ("status", "total", "refunded")] == ["refunded", "240.00", "240.00"]
    (alert,) = alerts(siteops)
    assert "is disputed" in text_of(alert)


def test_a_card_removed_at_the_processor_is_forgotten(siteops, stripe, customer):
    customer.save(card := stripe.card())
    stripe.detach(card)
    deliver(siteops, *stripe.events)
    assert customer.methods == []

import pytest

from siteops_core.billing.invoices.notices import mail_credit_note
from siteops_core.billing.payments.refunding import finish_refund
from tests.fakes.stripe import outage, signed
from tests.harness.billing import alerts, at_once


@pytest.fixture
def paid(stripe, invoiced):
    invoiced.pay(source_id=stripe.card())
    return invoiced


def refund(customer, expect=200, **body):
    return customer.siteops.admin.post(f"/invoices/{customer.invoice['order_id']}/refund", body, expect=expect)


def notes(customer):
    return [(each["number"], each["total"], each["reason"]) for each in customer.invoice["credit_notes"]]


def test_a_refund_happens_once_however_often_it_is_sent(siteops, stripe, paid):
    at_once(*[lambda: refund(paid, amount="40.50", reason="Outage")] * 4)
    body, headers = signed(stripe.events[-1])
    siteops.anonymous.request("POST", "/billing/webhook", body, headers=headers)
    assert "199.50" in refund(paid, amount=200, expect=400)["message"]
    statuses = [refund(paid)["status"] for _ in range(2)]
    mail_credit_note(siteops.installation)

    assert (statuses, stripe.charges[0]["amount_refunded"]) == (["refunded"] * 2, 24000)
    assert notes(paid) == [("CN-1", "40.50", "Outage"), ("CN-2", "199.50", "")]
    assert sorted(paid.subjects()[-2:]) == ["Credit note CN-1", "Credit note CN-2"]
    assert next(paid.mail()[-1].iter_attachments()).get_content().startswith(b"%PDF")


def test_a_refund_whose_answer_was_lost_is_finished_days_later_and_not_repeated(siteops, stripe, paid, clock):
    def lose_the_answer(call, answer=stripe.answer):
        reply = answer(call)
        return outage() if stripe.refunds else reply

    stripe.answer = lose_the_answer
    assert refund(paid, amount=10, reason="Late", expect=502)["code"] == "refund_unconfirmed"
    assert refund(paid, amount=20, expect=409)["code"] == "refund_in_progress"

    del stripe.answer
    stripe.forget_keys()
    clock(days=2)
    finish_refund(siteops.installation)

    assert (notes(paid), stripe.charges[0]["amount_refunded"]) == ([("CN-1", "10.00", "Late")], 1000)


def test_a_refund_that_the_processor_refuses_leaves_no_credit_note(stripe, paid):
    stripe.charges[0]["disputed"] = True

    assert refund(paid, expect=400)["message"].startswith("Nothing was refunded.")
    assert (paid.invoice["status"], notes(paid)) == ("completed", [])


def test_only_a_paid_invoice_is_refunded_and_a_reference_makes_a_second_refund(siteops, invoiced):
    assert refund(invoiced, expect=400)["code"] == "invoice_not_refundable"
    siteops.admin.post(f"/invoices/{invoiced.invoice['order_id']}/mark-paid")

    for reference in ("a", "a", "b"):
        refund(invoiced, amount=5, reference=reference)

    assert invoiced.invoice["refunded"] == "10.00"
    refund(invoiced, amount=6, reference="a", expect=409)


def hear(siteops, stripe):
    body, headers = signed(stripe.events[-1])
    siteops.anonymous.request("POST", "/billing/webhook", body, headers=headers)


def test_a_refund_that_the_bank_sends_back_is_owed_until_it_is_paid_another_way(siteops, stripe, paid):
    refund(paid, amount=40)
    stripe.send_refund_back()
    hear(siteops, stripe)
    hear(siteops, stripe)

    [concern] = siteops.admin.get("/attention")["concerns"]
    assert (paid.invoice["refund_owed"], concern["invoice_id"]) == ("40.00", paid.invoice["order_id"])
    assert [each["Subject"] for each in alerts(siteops)] == ["A refund to Acme has failed"]
    assert refund(paid, amount=20, expect=409)["code"] == "refund_owed"

    siteops.admin.post(f"/invoices/{paid.invoice['order_id']}/settle-refund")
    refund(paid, reason="The rest")
    siteops.run_recurring("refunds")

    assert notes(paid) == [("CN-1", "40.00", ""), ("CN-2", "200.00", "The rest")]
    assert (stripe.charges[0]["amount_refunded"], paid.invoice["refund_owed"]) == (20000, "0.00")
    assert siteops.admin.get("/attention")["concerns"] == []


@pytest.mark.parametrize("found_by", ["polling", "the next refund"])
def test_a_failed_refund_is_found_with_no_webhook_and_repeated_with_no_second_note(siteops, stripe, paid, found_by):
    refund(paid, amount=40)
    stripe.send_refund_back()
    siteops.run_recurring("refunds") if found_by == "polling" else refund(paid, amount=20, expect=409)
    assert paid.invoice["refund_owed"] == "40.00"

    stripe.refund_by_hand(4000)
    hear(siteops, stripe)

    assert (paid.invoice["refund_owed"], notes(paid)) == ("0.00", [("CN-1", "40.00", "")])

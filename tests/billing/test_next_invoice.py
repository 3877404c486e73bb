"""What a screen shows is what is charged."""

import re

from tests.fakes.stripe import outage
from tests.harness.billing import Customer, text_of


def test_extra_sites_are_charged_by_the_block_as_the_preview_said(siteops, stripe, customer):
    pricing = {"sites": {"cost": "7.50", "quantity": 5, "interval": 1}}
    siteops.admin.post("/configurations", {"configurations": {"usage_pricing": pricing}})
    for _ in range(3):
        siteops.add_site(account=customer.account_id)
    terms = {"price": "49.99", "interval": 1, "limits": {"sites": 1}}

    preview = siteops.admin.post(f"/accounts/{customer.account_id}/plan/preview", {"plan": terms})
    assert customer.plan["price"] == "240"
    customer.set_plan(**terms)
    invoice = customer.renew()
    customer.pay(source_id=stripe.card())

    assert (preview["total"], preview["line_items"]) == (invoice["total"], invoice["line_items"])
    assert stripe.charged == [5749]


def test_a_balance_below_the_smallest_charge_goes_on_the_next_invoice(stripe, customer, clock):
    customer.set_plan(credits=[{"name": "Goodwill", "price": "239.70"}])
    first = customer.renew()
    clock(days=366)

    assert (first["status"], first["total"], customer.renew()["total"]) == ("completed", "0.00", "240.30")


def test_the_payer_hears_whether_they_were_charged_and_a_declined_card_is_not_kept(stripe, invoiced, monkeypatch):
    declined = stripe.card("declines")
    invoiced.pay(source_id=declined, expect=400)
    assert (invoiced.methods, stripe.methods[declined]["customer"]) == ([], None)

    token = invoiced.save(stripe.card())
    monkeypatch.setattr(stripe, "answer", lambda call: outage())
    for method in ({"source_id": stripe.card()}, {"payment_id": token}):
        assert "You have not been charged" in invoiced.pay(expect=502, **method)["message"]
    assert stripe.charged == []


def test_an_administrator_invites_an_owner_and_is_warned_until_there_is_one(siteops):
    customer, account = Customer(siteops), siteops.account("Orphan")
    siteops.configure(font_folders=[])
    siteops.admin.put(f"/accounts/{account}/plan", {"plan": customer.terms})
    siteops.admin.post(f"/accounts/{customer.account_id}/owner-invites", {"invite": "a@example.test"}, expect=409)
    siteops.admin.post(f"/accounts/{account}/owner-invites", {"invite": "new@example.test"})
    assert "no owner" in siteops.admin.get(f"/subscriptions/{account}")["next_invoice"]["obstacle"]
    siteops.run_recurring("alerts")
    assert [each["name"] for each in siteops.admin.get("/attention")["concerns"]] == ["Orphan"]

    [token] = set(re.findall(r"token=(\w+)", text_of(siteops.mail()[-1])))
    (owner := siteops.user("new")).post("/invites/accept", {"account": account, "token": token})
    siteops.run_recurring("renewals")

    assert [each["name"] for each in owner.get("/billing")["invoices"]] == ["Orphan"]
    assert siteops.admin.get("/attention")["concerns"] == []

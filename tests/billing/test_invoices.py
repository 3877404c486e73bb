import pytest

from siteops_core.billing.plans import renewals
from tests.billing.test_pricing import SMALL
from tests.harness.billing import Customer, alerts, text_of


def test_with_no_processor_an_invoice_is_issued_mailed_and_marked_paid(siteops, customer):
    for storage, visits in ((20, 100_000), (5, 50_000), (0, 0)):
        siteops.sync(siteops.add_site(account=customer.account_id), storage=storage * 2**30, visits=visits)
    customer.set_plan(**SMALL, auto_pay="true", additional_emails="books@example.test")
    invoice = customer.renew()
    (mail,) = customer.mail()

    assert (invoice["total"], invoice["status"], invoice["order_number"]) == ("385.00", "pending", "1")
    assert [each["total"] for each in invoice["line_items"]] == ["$240.00", "$25.00", "$20.00", "$100.00"]
    assert "$385.00 is due" in text_of(mail) and "books@example.test" in mail["To"]
    assert next(mail.iter_attachments()).get_content().startswith(b"%PDF")
    assert customer.owner.get("/accounts")[0]["metrics"]["outstanding_invoices"] == 1
    assert customer.pay(source_id="pm_1", expect=400)["code"] == "provider_not_configured"

    path = f"/invoices/{invoice['order_id']}/mark-paid"
    assert siteops.admin.post(path, {"payment_method": "Bank transfer"})["status"] == "completed"
    assert siteops.admin.post(path, {}, expect=400)["code"] == "invoice_not_payable"
    customer.renew()
    assert customer.subjects() == ["New invoice 1", "Receipt for invoice 1"]
    assert [each["status"] for each in customer.owner.get("/billing")["invoices"]] == ["Completed"]
    assert customer.owner.get(f"/subscriptions/{customer.account_id}")["stats"]["ltv"] == "385.00"


def test_a_plan_of_the_31st_neither_skips_february_nor_drifts(customer):
    customer.set_plan(interval=1, next_renewal="2024-12-31 09:00:00")
    dates = []
    for _ in range(4):
        customer.renew()
        dates.append(customer.plan["next_renewal"][:10])
        customer.set_plan(**customer.plan)

    assert dates == ["2025-01-31", "2025-02-28", "2025-03-31", "2025-04-30"]
    assert customer.invoices[1]["period"] == "Jan 31, 2025 to Feb 27, 2025"
    customer.set_plan(next_renewal="2025-02-28 09:00:00")
    customer.renew()
    assert (customer.plan["next_renewal"][:10], len(customer.invoices)) == ("2025-03-31", 4)


def test_a_credit_beyond_the_total_is_carried_forward(customer):
    credits, charges = [{"name": "Outage", "price": "300"}], [{"name": "Migration", "price": "10"}]
    customer.set_plan(next_renewal="2020-01-01 00:00:00", credits=credits, charges=charges)
    first, second = customer.renew(), customer.renew()

    assert [(each["total"], each["status"]) for each in (first, second)] == [
        ("0.00", "completed"),
        ("190.00", "pending"),
    ]
    assert (customer.plan["credits"], customer.plan["charges"]) == ([], [])


def test_a_form_left_open_during_a_renewal_brings_back_no_charge(customer):
    customer.set_plan(charges=[{"name": "Migration", "price": "10"}])
    customer.renew()
    assert customer.set_plan(expect=409)["code"] == "period_invoiced"


@pytest.mark.parametrize(("before", "after", "following"), [(12, 1, "2021-01-15"), (1, 12, "2020-02-15")])
def test_a_new_interval_on_an_invoiced_date_bills_no_month_twice_and_skips_none(customer, before, after, following):
    customer.set_plan(interval=before, next_renewal="2020-01-15 09:00:00")
    customer.renew()
    customer.set_plan(interval=after)
    customer.renew()
    assert (len(customer.invoices), customer.plan["next_renewal"]) == (1, f"{following} 09:00:00")


def test_the_operator_hears_once_of_a_plan_that_is_far_behind(siteops, customer):
    Customer(siteops, "Punctual")
    customer.set_plan(next_renewal="2017-01-31 09:00:00")
    customer.renew(), customer.renew()
    (warning,) = alerts(siteops)
    assert (warning["Subject"], len(customer.invoices)) == ("Acme is several periods behind", 2)
    assert "2017-01-31" in text_of(warning)


def test_an_invoice_stays_as_it_was_issued_and_outlives_its_account(siteops, customer):
    address = {"company": "Acme GmbH", "address_1": "Ring 1", "city": "Köln", "postcode": 50667, "country": "de"}
    customer.owner.put("/billing/update", {"address": address})
    issued = customer.renew()
    path, account = f"/invoices/{issued['order_id']}", f"/accounts/{customer.account_id}"
    pdf = customer.owner.request("GET", f"{path}/pdf").body
    assert {"Acme GmbH", "50667 Köln", "Germany"} < set(issued["billed_to"])

    customer.owner.put("/billing/update", {"address": {"company": "Moved"}})
    customer.owner.put(account, {"account": {"name": "Renamed"}})
    customer.set_plan(price="999", next_renewal="")
    siteops.configure(currency="EUR", invoice_issuer="Elsewhere")
    assert (customer.invoice, customer.owner.request("GET", f"{path}/pdf").body) == (issued, pdf)

    assert siteops.admin.delete(account, expect=409)["code"] == "account_has_open_invoices"
    siteops.admin.post(f"{path}/mark-paid", {})
    siteops.admin.delete(account)
    assert siteops.admin.get(path)["account_name"] == "Acme"


def test_a_cancelled_invoice_keeps_its_number_and_frees_its_period(siteops, invoiced):
    siteops.admin.post(f"/invoices/{invoiced.invoice['order_id']}/cancel")
    invoiced.set_plan(price="200")
    invoiced.renew()
    assert [(each["order_number"], each["status"], each["total"]) for each in invoiced.invoices] == [
        ("1", "cancelled", "240.00"),
        ("2", "pending", "200.00"),
    ]


def test_a_renewal_that_fails_leaves_no_gap_and_stops_no_other(siteops, customer, monkeypatch):

    other, usual = Customer(siteops, "Zenith", name="Other"), renewals.renewed
    with monkeypatch.context() as broken, pytest.raises(ZeroDivisionError):
        broken.setattr(renewals, "renewed", lambda plan, bill: usual(plan, bill) if plan.name == "Other" else 1 / 0)
        siteops.run_recurring("renewals")

    assert (other.invoice["order_number"], customer.invoices) == ("1", [])
    assert customer.renew()["order_number"] == "2"


def test_a_notice_that_could_not_be_written_is_sent_by_the_next_round(customer, monkeypatch):
    with monkeypatch.context() as broken, pytest.raises(ZeroDivisionError):
        broken.setattr("siteops_core.billing.invoices.notices.invoice_pdf", lambda *_: 1 / 0)
        customer.renew()
    customer.renew()
    assert customer.subjects() == ["New invoice 1"]


def test_an_account_with_no_owner_is_reported_once_and_billed_when_it_has_one(siteops, customer):
    account = siteops.account("Orphan")
    siteops.admin.put(f"/accounts/{account}/plan", {"plan": customer.terms})
    customer.renew(), customer.renew()
    assert [each["Subject"] for each in alerts(siteops)] == ["Orphan has no billing user"]

    owner = siteops.user(account=account, level="full-billing")
    customer.renew()
    assert [each["total"] for each in owner.get("/billing")["invoices"]] == ["240.00"]


def test_an_unpaid_invoice_is_recalled_every_30_days(invoiced, clock):
    reminders = []
    for days in (29, 31, 32, 62):
        clock(days=days)
        invoiced.renew()
        reminders.append(invoiced.subjects().count("Unpaid invoices for Acme"))

    assert reminders == [0, 1, 1, 2]
    assert "$240.00" in text_of(invoiced.mail()[-1])

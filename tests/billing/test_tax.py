import csv
import io
from decimal import Decimal
from fractions import Fraction
from itertools import accumulate, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pypdf import PdfReader

from siteops_core.billing.tax.amounts import refunded_part, with_tax
from siteops_core.billing.tax.schemas import Rate
from tests.harness.billing import Customer, alerts

RATES = [
    {"name": "VAT", "country": "Germany", "percent": "19"},
    {"name": "GST", "country": "CA", "percent": 5},
    {"name": "HST", "country": "CA", "region": "Ontario", "percent": 13},
    {"name": "GST", "country": "CA", "region": "QC", "percent": 5},
    {"name": "QST", "country": "CA", "region": "QC", "percent": "9.975"},
]
CENTS = st.integers(1, 10**9).map(lambda cents: Decimal(cents).scaleb(-2))
PERCENTS = st.lists(st.decimals(0, 30, places=3), max_size=3)


@pytest.fixture
def taxed(siteops, customer):
    siteops.admin.put("/billing/tax", {"country": "DE", "tax_number": "DE 136 695 976", "rates": RATES})
    return customer


def move_to(customer, country, state=""):
    customer.owner.put("/billing/update", {"address": {"country": country, "state": state}})


def sums(invoice):
    return invoice["net"], {each["name"]: each["amount"] for each in invoice["taxes"]}, invoice["total"]


def next_invoice(customer):
    return customer.owner.get(f"/subscriptions/{customer.account_id}")["next_invoice"]


def printed(client, path):
    return " ".join(PdfReader(io.BytesIO(client.request("GET", path).body)).pages[0].extract_text().split())


def rates_of(percents):
    return [Rate.model_construct(name=f"Tax {place}", percent=each) for place, each in enumerate(percents)]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(CENTS, PERCENTS, st.booleans())
def test_each_tax_is_within_half_a_cent_and_the_price_stays_what_was_quoted(price, percents, is_included):
    taxed = with_tax(price, rates_of(percents), "EUR", is_included=is_included)

    exact_net = Fraction(price) / (1 + Fraction(sum(percents)) / 100 * is_included)
    assert (taxed.gross if is_included else taxed.net) == price
    for tax in taxed.taxes:
        assert tax.amount == round(tax.amount, 2)
        assert -Fraction(1, 200) < Fraction(tax.amount) - exact_net * Fraction(tax.percent) / 100 <= Fraction(1, 200)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(CENTS, PERCENTS, st.lists(CENTS, max_size=5))
def test_refunds_in_any_parts_add_up_to_the_invoice(price, percents, amounts):
    whole = with_tax(price, rates_of(percents), "EUR", is_included=False)
    steps = [Decimal(0), *(each for each in accumulate(amounts) if each < whole.gross), whole.gross]

    parts = [refunded_part(whole, before, after, "EUR") for before, after in pairwise(steps)]

    assert sum(part.net for part in parts) == whole.net
    for place, tax in enumerate(whole.taxes):
        assert sum(part.taxes[place].amount for part in parts) == tax.amount


def test_the_rates_follow_the_customers_country_and_region(taxed):
    def at(*place):
        move_to(taxed, *place)
        return sums(next_invoice(taxed))

    assert sums(next_invoice(taxed)) == ("240.00", {"VAT": "45.60"}, "285.60")
    assert at("Canada", "québec") == ("240.00", {"GST": "12.00", "QST": "23.94"}, "275.94")
    assert at("ca", "on") == ("240.00", {"HST": "31.20"}, "271.20")
    assert at("CA", "Alberta") == ("240.00", {"GST": "12.00"}, "252.00")
    assert at("UK") == ("240.00", {}, "240.00")


def test_the_card_is_charged_the_gross_and_the_invoice_stays_as_issued(siteops, stripe, taxed):
    siteops.configure(currency="EUR", locale="de-DE")
    taxed.renew()
    taxed.pay(source_id=stripe.card())
    invoice = taxed.invoice

    siteops.admin.put("/billing/tax", {"rates": [], "tax_number": ""})
    siteops.configure(locale="en")

    page = printed(taxed.owner, f"/invoices/{invoice['order_id']}/pdf")
    assert (stripe.charged, taxed.invoice) == ([28560], invoice)
    assert "Net 240,00 € VAT 19% 45,60 € Total 285,60 €" in page and "Tax number DE136695976" in page
    assert invoice["period"].count(".") == 4


def test_prices_may_include_tax(siteops, taxed):
    siteops.admin.put("/billing/tax", {"prices_include_tax": True})

    assert sums(taxed.renew()) == ("201.68", {"VAT": "38.32"}, "240.00")


def test_a_reverse_charge_needs_a_valid_number_and_an_administrator(siteops, taxed):
    path = f"/accounts/{taxed.account_id}/tax"
    assert "tax_number" in siteops.admin.put(path, {"treatment": "reverse_charge"}, expect=400)["message"]
    assert "not a valid" in taxed.owner.put(path, {"tax_number": "ATU13585628"}, expect=400)["message"]
    taxed.owner.put(path, {"tax_number": "atu 135 856 27"})
    taxed.owner.put(path, {"treatment": "exempt"}, expect=403)
    siteops.admin.put(path, {"treatment": "reverse_charge"})

    invoice = taxed.renew()

    page = printed(taxed.owner, f"/invoices/{invoice['order_id']}/pdf")
    assert sums(invoice) == ("240.00", {}, "240.00")
    assert all(each in page for each in ("Reverse charge", "ATU13585627", "DE136695976"))


def test_an_invoice_waits_while_its_tax_cannot_be_told(siteops, taxed):
    move_to(taxed, "CA", "Ontraio")
    for _ in range(2):
        siteops.run_recurring("renewals")

    [concern] = siteops.admin.get("/attention")["concerns"]
    assert (taxed.invoices, concern["account_id"]) == ([], taxed.account_id)
    assert "Ontraio" in concern["detail"]
    assert [each["Subject"] for each in alerts(siteops)] == ["Acme cannot be invoiced"]
    siteops.admin.put(f"/accounts/{taxed.account_id}/tax", {"country": "CA", "region": "ON"})
    assert taxed.renew()["total"] == "271.20"


@pytest.mark.parametrize(
    ("change", "word"),
    [
        ({"rates": RATES}, "country"),
        ({"country": "DE", "rates": RATES[:1] * 2}, "twice"),
        ({"country": "DE", "rates": [{"name": "VAT", "country": "Narnia", "percent": 5}]}, "country"),
        ({"country": "DE", "tax_number": "136695977"}, "tax_number"),
    ],
)
def test_a_slip_in_the_rates_is_refused(siteops, change, word):
    assert word in siteops.admin.put("/billing/tax", change, expect=400)["message"]


def test_the_accountant_gets_invoices_and_credit_notes_with_names_as_text(siteops, taxed, tmp_path):
    other = Customer(siteops, '=HYPERLINK("http://example.test","Müller")')
    first = taxed.renew()["order_id"]
    siteops.admin.post(f"/invoices/{first}/mark-paid")
    siteops.admin.post(f"/invoices/{first}/refund", {"amount": "119"})

    siteops.cli("invoices", "export", file := tmp_path / "books.csv")

    rows = {(row["type"], row["customer"][:4]): row for row in csv.DictReader(file.open(encoding="utf-8-sig"))}
    assert siteops.admin.request("GET", "/billing/export").body == file.read_bytes()
    assert rows["invoice", "'=HY"]["gross"] == other.invoice["total"]
    assert [rows["credit_note", "Acme"][name] for name in ("number", "net", "VAT 19%", "gross")] == [
        "CN-1",
        "-100.00",
        "-19.00",
        "-119.00",
    ]
    assert siteops.admin.request("GET", "/billing/export?last_day=2020-01-01").body.count(b"\n") == 1


def test_a_country_that_nobody_chose_does_not_free_a_customer_from_tax(siteops, customer):
    customer.owner.put("/billing/update", {"address": {"email": "books@acme.example"}})
    siteops.admin.put("/billing/tax", {"country": "DE", "rates": RATES})
    assert next_invoice(customer)["total"] == "285.60"

    customer.owner.put("/billing/update", {"address": {"city": "Berlin", "country": ""}})
    assert next_invoice(customer)["total"] == "285.60"

    move_to(customer, "US", "NY")
    assert next_invoice(customer)["total"] == "240.00"


@pytest.mark.parametrize(
    ("country", "typed", "kept"),
    [
        ("DE", "136695976", "DE136695976"),
        ("GR", "094259216", "EL094259216"),
        ("AU", "ABN 83 914 571 673", "83914571673"),
    ],
)
def test_a_tax_number_is_kept_as_an_invoice_must_show_it(siteops, country, typed, kept):
    assert siteops.admin.put("/billing/tax", {"country": country, "tax_number": typed})["tax_number"] == kept


def test_the_operators_region_is_never_put_into_a_customers_address(siteops, customer):
    siteops.admin.put("/billing/tax", {"country": "CA", "region": "QC", "rates": RATES})
    other = Customer(siteops, "Müller")
    other.owner.put("/billing/update", {"address": {"country": "DE", "city": "Köln"}})
    customer.owner.put("/billing/update", {"address": {"email": "books@acme.example"}})

    invoice = customer.renew()

    assert (invoice["total"], invoice["billed_to"][2:]) == ("275.94", ["books@acme.example"])
    assert other.invoice["billed_to"][2:4] == ["Köln", "Germany"]

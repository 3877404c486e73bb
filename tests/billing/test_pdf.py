"""What Poppler reads in an invoice."""

import re
import unicodedata
from pathlib import Path

import pytest

from tests.harness.billing import Customer, alerts
from tests.lab.processes import MissingProgram, find_program, run

pytestmark = pytest.mark.one_database


@pytest.fixture
def printed(lab):
    program = find_program("pdftotext", "poppler-utils")
    for package, folder in {"fonts-dejavu-core": "dejavu", "fonts-wqy-microhei": "wqy"}.items():
        if not Path("/usr/share/fonts/truetype", folder).exists():
            raise MissingProgram(f"the {folder} fonts", package)

    def read(customer):
        reply = customer.owner.request("GET", f"/invoices/{(order_id := customer.renew()['order_id'])}/pdf")
        assert f"invoice-{order_id}.pdf" in reply.headers["Content-Disposition"]
        return unicodedata.normalize("NFKC", run(program, "-layout", "-", "-", stdin=reply.body).decode())

    return read


def test_names_in_any_script_are_printed(siteops, printed):
    names = [
        "Łukasz Żółć",
        "Nguyễn Thị Hằng",
        "ООО Ромашка",
        "Αθήνα",
        "株式会社さくら",
        "서울상사",
        "שלום",
        "<b>**A**</b> {nb}",
    ]
    text = printed(Customer(siteops, "Zoe\u0308 & Søn", addons=[{"name": each, "price": "1"} for each in names]))
    assert [each for each in ["Zoë & Søn", *names] if each not in text] == []


def test_a_long_invoice_runs_over_pages_and_loses_no_line(siteops, printed):
    siteops.configure(font_folders=[], currency="eur", invoice_issuer="1 Main St|VAT 123", invoice_note="IBAN DE00")
    text = printed(Customer(siteops, addons=[{"name": f"Item {n} " + "word " * 30, "price": "1"} for n in range(40)]))

    assert re.findall(r"Item (\d+)", text) == [str(n) for n in range(40)]
    assert re.search(r"Amount due \(EUR\) +€280.00", text)
    assert all(each in text for each in ("VAT 123", "IBAN DE00", "Page 3"))


def test_a_name_that_no_font_can_print_is_reported_and_never_garbled(siteops):
    siteops.configure(font_folders=[])
    customer = Customer(siteops, "さくら")
    refusal = customer.owner.get(f"/invoices/{customer.renew()['order_id']}/pdf", expect=409)

    assert refusal["code"] == "font_missing" and "U+3055" in refusal["message"]
    assert [list(each.iter_attachments()) for each in customer.mail()] == [[]]
    assert [each["Subject"] for each in alerts(siteops)] == ["Invoice 1 was mailed without its PDF"]
    assert "fonts-wqy-microhei" in siteops.cli("doctor", expect=1).output

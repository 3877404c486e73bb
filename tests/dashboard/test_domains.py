import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.one_database


def test_records_are_imported_after_a_preview_edited_and_deleted(siteops, visit, powerdns):
    dashboard = visit(siteops.admin)
    dashboard.open("/domains")
    dashboard.press("Add domain")
    dashboard.submit("Save domain", {"Domain name": "example.com"})

    dashboard.press("Import")
    dashboard.submit("Preview", {"Zone file": "www A 192.0.2.1\n@ MX 10 mail.example.net."})
    expect(dashboard.dialog.get_by_role("row").filter(has_text="192.0.2.1")).to_contain_text("Add")
    assert powerdns.dig("www.example.com", "A") == []
    dashboard.submit("Apply 2 changes")

    dashboard.press("Edit A www.example.com")
    dashboard.submit("Save record", {"Values": "not an address"})
    expect(dashboard.dialog.get_by_role("alert")).to_contain_text("IPv4")
    dashboard.expect_refusal(400)
    dashboard.submit("Save record", {"Values": "192.0.2.7\n192.0.2.8"})
    expect(dashboard.row("www")).to_contain_text("192.0.2.8")
    assert sorted(powerdns.dig("www.example.com", "A")) == ["192.0.2.7", "192.0.2.8"]

    dashboard.press("Edit MX example.com")
    dashboard.submit("Save record", {"Values": "10 mail.example.net.\n20 spare.example.net."})
    expect(dashboard.row("MX")).to_contain_text("spare")
    assert sorted(powerdns.dig("example.com", "MX")) == ["10 mail.example.net.", "20 spare.example.net."]

    dashboard.press("Delete A www.example.com")
    expect(dashboard.dialog).to_contain_text("192.0.2.7, 192.0.2.8")
    dashboard.submit("Delete record")
    expect(dashboard.row("www")).to_have_count(0)
    assert powerdns.dig("www.example.com", "A") == []


def test_forwarding_asks_before_it_takes_over_the_mail(siteops, visit, powerdns, mailgun, add_domain):
    domain, dashboard = add_domain(), visit(siteops.admin)
    domain.load("@ MX 1 mail.example.net.")
    dashboard.open(f"/domains/{domain.domain_id}/forwarding")

    dashboard.press("Turn on forwarding")
    expect(dashboard.dialog).to_contain_text("mail.example.net")
    dashboard.expect_refusal(409)
    dashboard.submit("Replace and forward")
    dashboard.press("Add forward")
    dashboard.submit("Save forward", {"Address": "sales", "Goes to": "a@example.net\nb@example.net"})

    expect(dashboard.row("sales@example.com")).to_be_visible()
    assert mailgun.deliver("sales@example.com") == ["a@example.net", "b@example.net"]

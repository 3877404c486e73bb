import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.one_database


def test_an_owner_requests_an_audit_and_reads_what_was_found(siteops, visit):
    site = siteops.add_site("shop")
    owner = visit(siteops.user(account=site.account_id, level="full-billing"))
    owner.open("/audits")
    owner.press("Request audit")
    owner.submit("Request audit", {"Notes": "It redirects."})
    expect(owner.main).to_contain_text("Not published")

    [requested] = siteops.admin.get("/site-audits")
    assert siteops.admin.post(f"/site-audits/{requested['site_audit_id']}/publish", expect=409)["code"] == "not_begun"

    operator = visit(siteops.admin)
    operator.open("/audits")
    operator.follow("Security audit")
    operator.press("Add finding")
    operator.submit("Save finding", {"Title": "A hidden administrator", "Severity": "High"})
    expect(operator.row("A hidden administrator")).to_contain_text("High")
    operator.choose("Audit actions", "Edit")
    operator.submit("Save audit", {"Status": "Compromised"})
    expect(operator.main.locator(".page-header")).to_contain_text("Compromised")

    owner.press("Report")
    with owner.page.expect_download() as download:
        owner.press("Download")
    assert "A hidden administrator" in download.value.path().read_text()

    operator.choose("Audit actions", "Publish")
    operator.submit("Publish")
    expect(operator.main).to_contain_text("/reports/shop")
    expect(operator.main).not_to_contain_text("is older")
    assert siteops.mail()[-1]["Subject"] == "The security audit of shop.example.test is published"
    operator.press("Add finding")
    operator.submit("Save finding", {"Title": "A backdoor"})
    operator.press("Bring it up to date")
    expect(operator.main).not_to_contain_text("is older")
    operator.choose("Audit actions", "Take the report down")
    expect(operator.dialog).to_contain_text("never works again")
    operator.submit("Take it down")
    expect(operator.main).to_contain_text("Not published")


def test_an_owner_previews_sends_and_schedules_a_report(siteops, visit):
    site = siteops.add_site("shop")
    owner = visit(siteops.user(account=site.account_id, level="full-billing"))
    owner.open("/reports")

    owner.press("Preview")
    owner.submit("Show")
    report = owner.dialog.frame_locator("iframe").locator("body")
    expect(report).to_contain_text("shop.example.test")
    expect(report).to_have_css("background-color", "rgb(244, 245, 247)")
    assert report.evaluate("() => origin") == "null"
    owner.press("Close")
    owner.press("Send now")
    owner.submit("Send report", {"To": "client@example.test"})
    expect(owner.page.get_by_role("status")).to_contain_text("on its way")
    assert siteops.mail()[-1]["To"] == "client@example.test"
    owner.press("Schedule")
    owner.submit("Save schedule", {"On": "shop.example.test", "How often": "Quarterly", "To": "client@example.test"})

    expect(owner.row("shop.example.test")).to_contain_text("quarterly")

import pytest
from playwright.sync_api import expect

from siteops_core.updates.rules import NO_PACKAGE
from tests.updates.offers import offered
from tests.updates.test_pending import break_the_canary, planned

pytestmark = pytest.mark.one_database


def test_an_operator_sets_a_policy_approves_a_release_and_skips_an_odd_site(siteops, visit):
    odd, other = (offered(siteops, {"forms": "1.1", "shop": "2.0"}, slug=slug) for slug in ("odd", "other"))
    offered(siteops, {"paid": "1.2"}, obstacle=NO_PACKAGE, error="Could not check for theme updates.")
    dashboard = visit(siteops.admin)

    dashboard.open("/updates/policy")
    dashboard.press("Add policy")
    dashboard.submit("Save policy", {"Major versions": "Wait for approval"})
    expect(dashboard.row("Every site")).to_contain_text("Wait for approval")
    planned(siteops)
    break_the_canary(siteops, odd)

    dashboard.open("/updates/sites")
    expect(dashboard.row("other")).to_contain_text("Shop 1.0 → 2.0 awaiting approval")
    dashboard.open("/updates/holds")
    expect(dashboard.row("forms 1.1")).to_contain_text("halted")
    dashboard.open("/updates")
    expect(dashboard.row("Paid 1.2")).to_contain_text("No package")
    dashboard.page.get_by_label("Select Shop 2.0").check()
    dashboard.press("Apply selected")
    dashboard.submit("Start rollouts")
    expect(dashboard.main.get_by_role("heading", level=1)).to_have_text("shop 2.0")

    dashboard.open("/updates")
    dashboard.row("Forms 1.1").get_by_role("link", name="Rollout").click()
    dashboard.press("Skip and go on")
    expect(dashboard.main).to_contain_text("Running")
    assert siteops.admin.get("/update-holds") == []

    dashboard.open(f"/sites/{other.site_id}/production/updates")
    dashboard.press("Rules")
    typed = {"Window opens": "22:00", "Window closes": "04:00", "On days": "Sat Sun"}
    dashboard.submit("Save rules", typed | {"Text that pages must hold": "/shop/ Add to cart"})
    expect(dashboard.main).to_contain_text("22:00 to 04:00, UTC, Sat Sun")
    saved = siteops.admin.get(f"/sites/{other.site_id}/settings")
    assert saved["updates_page_texts"] == [{"path": "/shop/", "text": "Add to cart"}]

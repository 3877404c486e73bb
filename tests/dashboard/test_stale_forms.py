import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.one_database


def test_of_two_tabs_that_each_add_a_plan_none_is_lost(siteops, visit):
    dashboard = visit(siteops.admin)
    dashboard.open("/configuration")
    siteops.admin.post("/configurations", {"configurations": {"hosting_plans": [{"name": "First", "price": 5}]}})

    dashboard.press("Add plan")
    dashboard.submit("Save plan", {"Name": "Second", "Price": 9})
    expect(dashboard.dialog.get_by_role("alert")).to_contain_text("changed after you opened it")
    dashboard.expect_refusal(409)
    dashboard.open("/configuration")
    dashboard.press("Add plan")
    dashboard.submit("Save plan", {"Name": "Second", "Price": 9})

    expect(dashboard.row("Second")).to_be_visible()
    expect(dashboard.row("First")).to_be_visible()


def test_a_recipe_that_changed_while_its_form_was_open_is_kept(siteops, visit):
    path = f"/recipes/{siteops.admin.post('/recipes', {'title': 'Tidy', 'content': 'first'})[0]['recipe_id']}"
    dashboard = visit(siteops.admin)
    dashboard.open("/recipes")
    dashboard.press("Edit Tidy")
    expect(dashboard.dialog).to_be_visible()
    siteops.admin.put(path, {"content": "newer"})

    dashboard.submit("Save recipe", {"Title": "Tidy up"})

    expect(dashboard.dialog.get_by_role("alert")).to_contain_text("changed after you opened it: content")
    dashboard.expect_refusal(409)
    assert siteops.admin.get(path)["content"] == "newer"


def test_a_guest_is_not_offered_what_would_be_refused(siteops, visit):
    site = siteops.add_site(shared_with=[own := siteops.account()])
    siteops.admin.post(f"/sites/{site.site_id}/production/monitor", {"monitor": 0})
    dashboard = visit(siteops.user(account=own))

    for tab, shown, hidden in (("backups", "No backups yet", "Schedule"), ("uptime", "not monitored", "Turn monitor")):
        dashboard.open(f"/sites/{site.site_id}/production/{tab}")
        expect(dashboard.page.get_by_text(shown)).to_be_visible()
        expect(dashboard.page.get_by_role("button", name=hidden)).to_have_count(0)

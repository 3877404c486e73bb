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

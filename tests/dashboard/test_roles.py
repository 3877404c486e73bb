import pytest
from playwright.sync_api import expect

from tests.dashboard.browsing import PASSWORD

pytestmark = pytest.mark.one_database


def test_a_role_and_a_limited_password_are_set_on_the_screens(siteops, visit):
    siteops.add_site("shop"), siteops.add_site("blog")
    colleague, dashboard = siteops.user("colleague"), visit(siteops.admin)

    dashboard.open("/users")
    dashboard.press("Edit colleague")
    dashboard.dialog.get_by_label("Role").select_option("Staff")
    dashboard.submit("Save", {"Only these sites": "Shop", "Your current password": PASSWORD})
    expect(dashboard.page.get_by_role("row", name="colleague")).to_contain_text("1 site")
    assert [each["site"] for each in colleague.get("/sites")] == ["shop"]

    dashboard.open("/profile")
    dashboard.press("New password")
    dashboard.dialog.get_by_label("Read-only").check()
    dashboard.dialog.get_by_text("Only some parts of the API").click()
    dashboard.dialog.get_by_label("Sites and their logins").check()
    limits = {"Only these sites": "blog.example.test", "Works until": "2100-01-01"}
    dashboard.submit("Create", {"What it is for": "Board", **limits, "Your current password": PASSWORD})
    board = siteops.client(username="admin", password=dashboard.dialog.locator("pre").inner_text())
    assert [each["site"] for each in board.get("/sites")] == ["blog"]
    board.get("/alerts", expect=403)
    expect(dashboard.page.get_by_role("row", name="Board")).to_contain_text("read-only · sites · 1 site · until")

    dashboard.page.keyboard.press("Escape")
    dashboard.open("/users")
    dashboard.press("Delete colleague")
    dashboard.submit("Delete user")
    expect(dashboard.page.get_by_role("row", name="colleague")).to_have_count(0)
    colleague.get("/me", expect=401)

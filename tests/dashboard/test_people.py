import re
import time

import pyotp
import pytest
from playwright.sync_api import expect

from tests.dashboard.browsing import Dashboard
from tests.harness.browsers import PASSWORD, link_in

pytestmark = pytest.mark.one_database


def test_the_first_start_prints_a_link_that_leads_into_the_dashboard(processes, browser):
    processes.serve("--no-worker")
    [link] = re.findall(r"choose a password at (\S+)", processes.log.read_text())
    dashboard = Dashboard(browser, f"http://127.0.0.1:{processes.port}")

    dashboard.choose_password(link)
    dashboard.submit("Sign in", {"Username or email": "admin", "Password": PASSWORD})

    expect(dashboard.main).to_contain_text("Add your first site")
    assert dashboard.errors == []


def test_a_forgotten_password_is_reset_and_two_factor_is_turned_on_and_used(siteops, visit):
    dashboard = visit()
    page = dashboard.page
    dashboard.sign_in("admin", "a wrong one")
    expect(page.get_by_role("alert")).to_be_visible()
    dashboard.expect_refusal(401)
    dashboard.press("Forgot your password?")
    dashboard.submit("Mail a link", {"Username or email": "admin"})
    expect(dashboard.main).to_contain_text("Check your mail")
    dashboard.choose_password(link_in(siteops.mail()[-1]))
    dashboard.submit("Sign in", {"Username or email": "admin", "Password": PASSWORD})

    page.get_by_title("Your profile").click()
    dashboard.press("Turn on")
    app = pyotp.TOTP(dashboard.dialog.locator("code").inner_text())
    dashboard.submit("Confirm", {"Code": app.now()})
    expect(dashboard.dialog).to_contain_text("Recovery codes")
    dashboard.press("Close")
    dashboard.press("New password")
    dashboard.submit("Create", {"What it is for": "Deploys", "Your current password": PASSWORD})
    script = siteops.client(username="admin", password=dashboard.dialog.locator("pre").inner_text())
    assert script.get("/me")["tfa_enabled"]
    dashboard.press("Close")
    dashboard.press("Sign out")

    dashboard.submit("Sign in", {"Username or email": "admin", "Password": PASSWORD})
    dashboard.submit("Verify", {"Code": app.at(time.time() + 30)})
    expect(dashboard.main).to_contain_text("Add your first site")


def test_an_invited_customer_sees_only_what_their_level_allows(siteops, visit):
    own, foreign = siteops.add_site("own"), siteops.add_site("foreign")
    siteops.admin.post("/domains", {"name": "own.example", "account_id": own.account_id, "create_dns_zone": False})
    operator = visit(siteops.admin)
    operator.open(f"/accounts/{own.account_id}")
    operator.press("Invite")
    operator.submit("Send invite", {"Email": "designer@example.test", "Level": "Sites only"})
    expect(operator.row("designer@example.test")).to_contain_text("Invited")

    customer = visit()
    customer.choose_password(link_in(siteops.mail()[-1]))
    menu = customer.page.get_by_role("navigation", name="Main").get_by_role("link")
    settings = ["Providers", "Webhooks"]
    of_sites = ["Sites", "Alerts", "Incidents", "Updates", "Rollouts", "WordPress users", "Recipes", "Jobs"]
    expect(menu).to_have_text(["Overview", *of_sites, "Activity", "Audits", "Accounts", "Site requests", *settings])
    for path in [each.get_attribute("href")[1:] for each in menu.all()] + [f"/accounts/{own.account_id}"]:
        customer.open(path)
        assert "foreign" not in (text := customer.main.inner_text())
        assert "own.example\n" not in text
    customer.open("/sites")
    expect(customer.main.get_by_role("link")).to_have_text(["own.example.test"])
    expect(customer.main.get_by_role("button", name="Add site")).to_have_count(0)
    customer.open("/keys")
    expect(customer.main).to_contain_text("This page is not open to you")
    customer.open(f"/sites/{foreign.site_id}")
    expect(customer.main).to_contain_text("you have no access")
    customer.expect_refusal(403)

    operator.open(f"/accounts/{own.account_id}")
    operator.press("Change the level of designer@example.test")
    operator.submit("Save", {"Level": "Domains only"})
    expect(operator.row("designer@example.test")).to_contain_text("Domains only")
    customer.page.goto(f"{customer.url}/?#/domains")
    expect(customer.row("own.example")).to_be_visible()
    expect(menu).to_have_text(["Overview", "Domains", "Alerts", "Activity", "Accounts", *settings])

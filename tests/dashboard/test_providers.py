import pytest
from playwright.sync_api import expect

from siteops_core.providers.drivers import find_operator_driver
from siteops_core.sdk import AnalyticsService
from tests.fakes.kinsta import KEY, Kinsta

pytestmark = pytest.mark.one_database


def test_a_drivers_own_fields_connect_it_and_its_secret_survives_an_edit(siteops, visit):
    siteops.account("Agency")
    with Kinsta() as kinsta:
        siteops.configure(provider_host_a_base_url=kinsta.url)
        kinsta.add_site("Acme Shop")
        kinsta.add_site("Left Behind")
        dashboard = visit(siteops.admin)
        dashboard.open("/providers")

        dashboard.press("Add provider")
        dashboard.page.get_by_label("Driver").select_option("host_a")
        expect(dashboard.page.get_by_label("API", exact=True)).to_have_attribute("type", "password")
        dashboard.submit("Save provider", {"Name": "Host", "API": KEY})
        dashboard.choose("Actions for Host", "Edit")
        dashboard.submit("Save", {"Name": "Our host"})
        dashboard.choose("Actions for Our host", "Import sites")
        dashboard.page.get_by_label("Acme Shop").check()
        dashboard.submit("Import")

        expect(dashboard.row("Agency")).to_be_visible()
    assert [each["site"] for each in siteops.admin.get("/sites")] == ["acmeshop"]


def test_what_an_administrator_connects_serves_the_installation(siteops, visit):
    dashboard = visit(siteops.admin)
    dashboard.open("/providers")

    dashboard.press("Add provider")
    dashboard.page.get_by_label("Driver").select_option("analytics")
    dashboard.submit("Save provider", {"Name": "Statistics", "API key": "a-key"})

    expect(dashboard.row("Statistics")).to_be_visible()
    with siteops.installation.reading() as ctx:
        assert find_operator_driver(ctx, AnalyticsService) is not None

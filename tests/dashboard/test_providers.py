import pytest
from playwright.sync_api import expect

from tests.fakes.kinsta import KEY, Kinsta
from tests.harness.providers import pairs


@pytest.mark.one_database
def test_a_drivers_own_fields_connect_it_and_its_secret_survives_an_edit(siteops, visit):
    siteops.account("Agency")
    with Kinsta() as kinsta:
        siteops.configure(provider_host_a_base_url=kinsta.url)
        kinsta.add_site("Acme Shop")
        kinsta.add_site("Left Behind")
        dashboard = visit(siteops.admin)
        dashboard.open("/providers")

        dashboard.press("Add provider")
        dashboard.page.get_by_label("Vendor").select_option("host_a")
        expect(dashboard.page.get_by_label("API", exact=True)).to_have_attribute("type", "password")
        dashboard.submit("Save provider", {"Name": "Host", "API": KEY})
        dashboard.choose("Actions for Host", "Edit")
        dashboard.submit("Save", {"Name": "Our host"})
        dashboard.choose("Actions for Our host", "Import sites")
        dashboard.page.get_by_label("Acme Shop").check()
        dashboard.submit("Import")

        expect(dashboard.row("Agency")).to_be_visible()
    assert [each["site"] for each in siteops.admin.get("/sites")] == ["acmeshop"]


def test_only_an_administrator_sets_an_address_and_a_connection_keeps_its_status(siteops):
    def row(key):
        return {
            "name": "Host",
            "provider": "host_a",
            "credentials": pairs(api=key),
            "options": pairs(base_url=host.url),
        }

    with Kinsta() as host:
        siteops.user().post("/providers", {"provider": row(KEY), "check": True}, expect=403)
        siteops.admin.post("/providers", {"provider": row("wrong"), "check": True}, expect=502)
        assert siteops.admin.get("/providers") == []
        path = f"/providers/{siteops.admin.post('/providers', {'provider': row('wrong')})['provider_id']}"
        assert siteops.admin.get("/providers")[0]["checked_at"] is None
        refusal = siteops.admin.get(f"{path}/verify", expect=502)["message"]
        assert siteops.admin.get("/providers")[0]["check_error"] == refusal
        siteops.admin.put(path, {"provider": {"credentials": pairs(api=KEY)}, "check": True})

    [shown] = siteops.admin.get("/providers")
    assert shown["checked_at"] and (shown["check_error"], shown["options"]) == ("", pairs(base_url=host.url))

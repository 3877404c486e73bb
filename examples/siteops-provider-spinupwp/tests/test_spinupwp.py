import pytest
from siteops_providers.spinupwp import Spinupwp

from siteops_core.sdk.testing.hosting import HostingContract
from siteops_core.sdk.testing.vendor import fake_vendor

SITES = [
    {"id": 1, "server_id": 7, "domain": "one.example", "site_user": "one", "public_folder": "/"},
    {"id": 2, "server_id": 7, "domain": "two.example", "site_user": "two", "public_folder": "/web/"},
]
RECORDS = {f"/sites/{site['id']}": site for site in SITES} | {"/servers/7": {"ip_address": "192.0.2.7", "ssh_port": 22}}


def answer(call):
    if call.headers["Authorization"] != "Bearer the-token":
        return 401, {"message": "Unauthenticated."}
    if call.path == "/sites":
        page = int(call.query.get("page", 1))
        paging = {"next": f"/sites?page={page + 1}" if page < len(SITES) else None, "count": len(SITES)}
        return 200, {"data": SITES[page - 1 : page], "pagination": paging}
    return (200, {"data": RECORDS[call.path]}) if call.path in RECORDS else (404, {"message": "Not found."})


class TestSpinupwp(HostingContract):
    @pytest.fixture
    def driver(self):
        with fake_vendor(answer) as url:
            yield Spinupwp({"token": "the-token"}, base_url=url)

    def test_every_page_is_read_and_the_home_is_the_public_folder(self, driver):
        homes = [driver.login(driver.environments(site.id)[0]).home_directory for site in driver.sites()]
        assert homes == ["/sites/one.example/files", "/sites/two.example/files/web"]

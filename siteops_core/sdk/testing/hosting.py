"""What a hosting driver must do."""

import time
from collections.abc import Callable, Mapping
from typing import Any

import pytest

from siteops_core.sdk.errors import ProviderError
from siteops_core.sdk.hosting import Hosting, RemoteEnvironment, SiteOrder, Stage
from siteops_core.sdk.testing.driver import DriverContract, needs

ANYWHERE = RemoteEnvironment(site_id="1", id="1", name="Production")


class HostingContract(DriverContract):
    """The fake must hold a site that has no staging environment. A driver that lists none sets `site_id`."""

    site_id = ""
    region = "anywhere"

    def reads(self) -> Mapping[str, Callable[[Any], object]]:
        return {
            **super().reads(),
            "sites": lambda driver: driver.sites(),
            "environments": lambda driver: driver.environments("1"),
            "hostnames": lambda driver: driver.hostnames(ANYWHERE),
            "database_tool": lambda driver: driver.database_tool(ANYWHERE),
        }

    def environments(self, driver: Hosting) -> dict[str, RemoteEnvironment]:
        return {each.name: each for each in driver.environments(self.site_id or driver.sites()[0].id)}

    def finish(self, driver: Hosting, operation_id: str | None) -> None:
        deadline = time.monotonic() + 30
        while operation_id and (progress := driver.progress(operation_id)).stage is not Stage.DONE:
            assert time.monotonic() < deadline, progress
            time.sleep(0.01)

    def test_sites_have_distinct_ids_and_names(self, driver: Hosting) -> None:
        needs(driver, "sites")
        sites = driver.sites()
        assert sites and all(isinstance(each.id, str) and each.id and each.name for each in sites)
        assert len({each.id for each in sites}) == len(sites)

    def test_a_site_has_production_and_an_unknown_one_is_an_error(self, driver: Hosting) -> None:
        needs(driver, "environments")
        assert "Production" in self.environments(driver)
        with pytest.raises(ProviderError):
            driver.environments("999999999")

    def test_a_login_says_where_and_who(self, driver: Hosting) -> None:
        needs(driver, "environments", "login")
        login = driver.login(self.environments(driver)["Production"])
        assert login.address and login.username and 0 < login.port < 65536

    def test_a_new_site_is_listed_under_its_name_and_can_be_set_up(self, driver: Hosting) -> None:
        needs(driver, "sites", "environments", "create_site")
        order = SiteOrder(name="Contract", region=self.region, admin_email="owner@example.com", admin_password="x" * 24)
        self.finish(driver, driver.create_site(order))
        [site] = [each for each in driver.sites() if each.name.lower() == "contract"]
        [production] = [each for each in driver.environments(site.id) if each.name == "Production"]
        for step in driver.setup_steps() if driver.can("setup_steps") else ():
            self.finish(driver, driver.set_up(step, production))

    def test_staging_is_made_and_pushed(self, driver: Hosting) -> None:
        needs(driver, "environments", "create_staging", "push")
        self.finish(driver, driver.create_staging(self.environments(driver)["Production"]))
        environments = self.environments(driver)
        assert environments["Staging"].id != environments["Production"].id
        self.finish(driver, driver.push(environments["Staging"], environments["Production"]))

    def test_a_hostname_is_added_and_removed(self, driver: Hosting) -> None:
        needs(driver, "environments", "hostnames", "add_hostname", "remove_hostnames")
        production = self.environments(driver)["Production"]
        self.finish(driver, driver.add_hostname(production, "contract.example.com", wildcard=True))
        [added] = [each for each in driver.hostnames(production) if each.name.endswith("contract.example.com")]
        self.finish(driver, driver.remove_hostnames(production, [added.id]))
        assert added.id not in [each.id for each in driver.hostnames(production)]

    def test_the_database_tool_is_a_link(self, driver: Hosting) -> None:
        needs(driver, "environments", "database_tool")
        assert driver.database_tool(self.environments(driver)["Production"]).startswith(("https://", "http://"))

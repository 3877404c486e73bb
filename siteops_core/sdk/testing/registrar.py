"""What every registrar driver must do."""

from collections.abc import Callable, Mapping
from typing import Any

import pytest

from siteops_core.sdk.errors import VendorRefused
from siteops_core.sdk.registrar import Contact, Registrar
from siteops_core.sdk.testing.driver import DriverContract, needs

NAME = "contract.example"
CONTACT = Contact(
    first_name="Technical",
    last_name="Contact",
    email="tech@example.net",
    phone="+1.3025550100",
    address1="1 Main St",
    city="Dover",
    state="DE",
    postal_code="19901",
    country="US",
)


class RegistrarContract(DriverContract):
    """`driver` holds `contract.example`, with an owner, and perhaps other domains."""

    def reads(self) -> Mapping[str, Callable[[Any], object]]:
        return {
            **super().reads(),
            "domains": lambda driver: driver.domains(),
            "registration": lambda driver: driver.registration(NAME),
            "auth_code": lambda driver: driver.auth_code(NAME),
        }

    def test_each_domain_is_listed_once(self, driver: Registrar) -> None:
        needs(driver, "domains")
        names = [each.name for each in driver.domains()]
        assert NAME in names and len(names) == len(set(names))

    def test_a_domain_of_someone_else_is_refused(self, driver: Registrar) -> None:
        needs(driver, "registration")
        with pytest.raises(VendorRefused):
            driver.registration("stranger.example")

    def test_lock_and_privacy_switch_apart(self, driver: Registrar) -> None:
        needs(driver, "set_lock", "set_privacy")
        for locked in (True, False):
            driver.set_lock(NAME, locked)
            driver.set_privacy(NAME, not locked)
            found = driver.registration(NAME)
            assert (found.locked, found.private) == (locked, not locked)

    def test_there_is_an_auth_code(self, driver: Registrar) -> None:
        needs(driver, "auth_code")
        assert driver.auth_code(NAME)

    def test_nameservers_are_replaced(self, driver: Registrar) -> None:
        needs(driver, "set_nameservers")
        driver.set_nameservers(NAME, ["a.example.org", "b.example.org"])
        assert list(driver.registration(NAME).nameservers) == ["a.example.org", "b.example.org"]

    def test_changing_one_contact_keeps_the_others(self, driver: Registrar) -> None:
        needs(driver, "set_contacts")
        before = driver.registration(NAME).contacts
        driver.set_contacts(NAME, {"tech": CONTACT})
        assert "owner" in before and driver.registration(NAME).contacts == {**before, "tech": CONTACT}

    def test_renewal_switches_both_ways(self, driver: Registrar) -> None:
        needs(driver, "domains", "start_renewing", "stop_renewing")
        for switch, wanted in ((driver.start_renewing, True), (driver.stop_renewing, False)):
            switch(NAME)
            assert [each.auto_renew for each in driver.domains() if each.name == NAME] == [wanted]

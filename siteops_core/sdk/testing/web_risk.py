"""What every web_risk driver must do."""

from collections.abc import Callable, Mapping
from typing import Any

from siteops_core.sdk.testing.driver import DriverContract, needs
from siteops_core.sdk.web_risk import ThreatLists

LISTED, CLEAN = "https://listed.example/?a=1&b=2", "https://clean.example/"


class ThreatListsContract(DriverContract):
    """`driver`'s vendor lists `LISTED`, and not `CLEAN`."""

    def reads(self) -> Mapping[str, Callable[[Any], object]]:
        return {**super().reads(), "look_up": lambda driver: driver.look_up(CLEAN)}

    def test_a_listed_address_comes_with_its_lists(self, driver: ThreatLists) -> None:
        needs(driver, "look_up")
        listing = driver.look_up(LISTED)
        assert listing and listing.threat_types

    def test_any_other_address_is_none(self, driver: ThreatLists) -> None:
        needs(driver, "look_up")
        assert driver.look_up(CLEAN) is None

"""What every advisories driver must do."""

from collections.abc import Callable, Mapping
from typing import Any

from siteops_core.sdk.advisories import AdvisoryFeed
from siteops_core.sdk.testing.driver import DriverContract, needs


class AdvisoryFeedContract(DriverContract):
    """`driver`'s feed has a critical flaw in the plugin `contract`, up to and including 2.4.0, and perhaps others."""

    def reads(self) -> Mapping[str, Callable[[Any], object]]:
        return {**super().reads(), "advisories": lambda driver: list(driver.advisories())}

    def test_each_advisory_has_an_id_of_its_own_that_lasts(self, driver: AdvisoryFeed) -> None:
        needs(driver, "advisories")
        ids = sorted(each.id for each in driver.advisories())
        assert ids and ids == sorted({each.id for each in driver.advisories()})

    def test_a_range_has_its_ends_and_an_open_one_is_none(self, driver: AdvisoryFeed) -> None:
        needs(driver, "advisories")
        found = [
            (advisory.severity, each.type, each.slug, each.lowest, each.highest, each.includes_highest)
            for advisory in driver.advisories()
            for each in advisory.ranges
        ]
        assert ("critical", "plugin", "contract", None, "2.4.0", True) in found

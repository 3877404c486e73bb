"""What an analytics driver must do."""

from collections.abc import Callable, Mapping
from datetime import date
from typing import Any

import pytest

from siteops_core.sdk.analytics import AnalyticsService, Days
from siteops_core.sdk.errors import ProviderError
from siteops_core.sdk.testing.driver import DriverContract, needs


class AnalyticsServiceContract(DriverContract):
    """The fake must know `tracker`, with visits within `days` in two months, to two pages, from two referrers."""

    tracker = "TRACKER"
    days = Days(date(2025, 1, 1), date(2025, 12, 31))

    def reads(self) -> Mapping[str, Callable[[Any], object]]:
        return {
            **super().reads(),
            "tracked_site": lambda driver: driver.tracked_site(self.tracker),
            "traffic": lambda driver: driver.traffic(self.tracker, self.days, "month"),
            "top_pages": lambda driver: driver.top_pages(self.tracker, self.days, 5),
            "top_referrers": lambda driver: driver.top_referrers(self.tracker, self.days, 5),
        }

    def test_traffic_is_oldest_first_and_adds_up_however_it_is_grouped(self, driver: AnalyticsService) -> None:
        needs(driver, "traffic")
        months, days = driver.traffic(self.tracker, self.days, "month"), driver.traffic(self.tracker, self.days, "day")
        assert len(months) > 1
        assert [each.start for each in months] == sorted({each.start.replace(day=1) for each in months})
        assert sum(each.pageviews for each in months) == sum(each.pageviews for each in days) > 0

    def test_an_unknown_tracker_is_an_error(self, driver: AnalyticsService) -> None:
        needs(driver, "traffic")
        with pytest.raises(ProviderError):
            driver.traffic("NOSUCHTRACKER", self.days, "month")

    @pytest.mark.parametrize(("name", "measure"), [("top_pages", "pageviews"), ("top_referrers", "visits")])
    def test_rankings_are_ordered_and_limited(self, driver: AnalyticsService, name: str, measure: str) -> None:
        needs(driver, name)
        ranking = getattr(driver, name)(self.tracker, self.days, 10)
        counts = [getattr(each, measure) for each in ranking]
        assert len(counts) > 1 and counts == sorted(counts, reverse=True)
        assert list(getattr(driver, name)(self.tracker, self.days, 1)) == list(ranking[:1])

    def test_sharing_shows_at_once(self, driver: AnalyticsService) -> None:
        needs(driver, "tracked_site", "share")
        assert driver.tracked_site(self.tracker).sharing == "none"
        driver.share(self.tracker, "private", "a password")
        assert driver.tracked_site(self.tracker).sharing == "private"

"""What a marketplace driver must do."""

from collections.abc import Callable, Mapping
from typing import Any

import pytest

from siteops_core.sdk.errors import ProviderError
from siteops_core.sdk.marketplace import ItemType, Shop
from siteops_core.sdk.testing.driver import DriverContract, needs


class ShopContract(DriverContract):
    """The fake must hold a bought plugin and a bought theme."""

    def reads(self) -> Mapping[str, Callable[[Any], object]]:
        return {
            **super().reads(),
            "purchases": lambda driver: driver.purchases("plugin"),
            "download_url": lambda driver: driver.download_url("plugin", "1"),
        }

    def test_each_item_is_listed_once_under_its_own_type(self, driver: Shop) -> None:
        needs(driver, "purchases")
        plugins, themes = driver.purchases("plugin"), driver.purchases("theme")
        assert plugins and themes
        assert len({each.id for each in (*plugins, *themes)}) == len(plugins) + len(themes)

    @pytest.mark.parametrize("item_type", ["plugin", "theme"])
    def test_only_a_bought_item_has_a_link(self, driver: Shop, item_type: ItemType) -> None:
        needs(driver, "purchases", "download_url")
        assert driver.download_url(item_type, driver.purchases(item_type)[0].id).startswith(("https://", "http://"))
        with pytest.raises(ProviderError):
            driver.download_url(item_type, "999999999")

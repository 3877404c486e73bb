"""What every channels driver must do."""

import pytest

from siteops_core.sdk.channels import Channels
from siteops_core.sdk.errors import VendorRefused
from siteops_core.sdk.testing.driver import DriverContract, needs


class ChannelsContract(DriverContract):
    def test_an_address_that_means_nothing_is_refused(self, driver: Channels) -> None:
        needs(driver, "check_address")
        with pytest.raises(VendorRefused):
            driver.check_address("not an address", is_trusted=True)

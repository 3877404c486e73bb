"""What every driver must do, whatever its kind."""

from collections.abc import Callable, Mapping
from typing import Any

import pytest

from siteops_core.sdk.drivers import Driver
from siteops_core.sdk.errors import CredentialsRefused, ProviderError, RateLimited
from siteops_core.sdk.testing.vendor import fake_vendor

FAULTS: dict[str, tuple[int, Any, type[ProviderError]]] = {
    "401": (401, {"message": "Unauthorized"}, CredentialsRefused),
    "429": (429, {"message": "Slow down"}, RateLimited),
    "500": (500, {"message": "Broken"}, ProviderError),
    "html": (200, b"<html>Back soon</html>", ProviderError),
    "empty": (200, b"", ProviderError),
}


def needs(driver: Driver, *abilities: str) -> None:
    """Skip the test for a driver that lacks one of these abilities."""
    if not driver.can(*abilities):
        pytest.skip(f"{driver.slug} does not offer {', '.join(abilities)}")


class DriverContract:
    """Subclass your kind's contract as `TestSomething`, and give it a `driver` fixture that speaks to your fake."""

    def reads(self) -> Mapping[str, Callable[[Any], object]]:
        """By ability, a call that must fail when the vendor does. A kind's contract adds its own."""
        return {"verify": lambda driver: driver.verify()}

    def test_it_is_named_for_its_slug_and_says_what_it_speaks_to(self, driver: Driver) -> None:
        assert type(driver).__name__.lower() == driver.slug.replace("_", "")
        assert type(driver).__doc__

    def test_each_credential_and_option_is_explained(self, driver: Driver) -> None:
        fields = driver.Credentials.model_fields | driver.Options.model_fields
        assert [name for name, field in fields.items() if not field.description] == []

    def test_good_credentials_are_accepted(self, driver: Driver) -> None:
        needs(driver, "verify")
        driver.verify()

    @pytest.mark.parametrize("fault", FAULTS)
    def test_a_failing_vendor_is_an_error_that_names_the_provider(self, driver: Driver, fault: str) -> None:
        status, body, expected = FAULTS[fault]
        if not (reads := [read for name, read in self.reads().items() if driver.can(name)]):
            pytest.skip(f"{driver.slug} reads nothing from a vendor")
        with fake_vendor(lambda call: (status, body)) as url:
            for read in reads:
                stranded = type(driver)(dict(driver.credentials), base_url=url, options=dict(driver.options))
                with pytest.raises(expected, match=driver.slug):
                    read(stranded)

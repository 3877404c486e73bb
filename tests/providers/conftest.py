from datetime import timedelta

import pytest
from pydantic import SecretStr

from siteops_core.providers.registry import InstalledDriver, Plugin, Registry
from siteops_core.sdk import Driver, Values
from tests.fakes.server import Answer, FakeServer


class Weather(Driver):
    kind = "weather"


class Key(Values):
    token: SecretStr
    """The key."""
    region: str = "north"
    """Where."""


class Sunny(Weather):
    """A vendor of forecasts."""

    slug = "sunny"
    Credentials = Key

    def headers(self):
        return {"Authorization": self.credentials.token.get_secret_value()}

    def verify(self):
        if not self.state.get("session"):
            self.state.set("session", self.http.post("/login").read(str, "session"), lasts=timedelta(hours=1))


class Rainy(Sunny):
    slug = "rainy"


class Forecasts(FakeServer):
    def answer(self, call):
        if (key := call.headers["Authorization"]).startswith("good"):
            return Answer(200, {"session": "a-session-cookie"})
        return Answer(401, {"message": f"{key} is wrong"})


@pytest.fixture
def weather(siteops):
    """A kind that the SDK does not have, with two drivers. `weather.kind` is its class."""
    with Forecasts() as vendor:
        siteops.configure(provider_sunny_base_url=vendor.url)
        siteops.installation.part(Registry).installed |= {
            each.slug: InstalledDriver(each, Plugin(each.slug, "tests")) for each in (Sunny, Rainy)
        }
        vendor.kind = Weather
        yield vendor

import pytest

from siteops_core.providers.drivers import Misconfigured, Unconfigured, find_operator_driver, operator_driver
from tests.harness.providers import add_provider


@pytest.fixture
def chosen(siteops, weather):
    def choose(**options):
        with siteops.installation.reading() as ctx:
            driver = operator_driver(ctx, weather.kind, **options)
        return driver.slug, driver.credentials.token.get_secret_value(), driver.credentials.region

    return choose


def test_with_only_a_users_row_the_kind_is_unconfigured(siteops, weather, chosen):
    add_provider(siteops.user(), "sunny", token="private")
    with siteops.installation.reading() as ctx:
        assert find_operator_driver(ctx, weather.kind) is None
    with pytest.raises(Unconfigured, match="SITEOPS_WEATHER_PROVIDER to one of rainy, sunny"):
        chosen()
    siteops.configure(weather_provider="sunny")
    with pytest.raises(Unconfigured, match="SITEOPS_PROVIDER_SUNNY_TOKEN"):
        chosen()


def test_variables_beat_the_file_which_beats_the_shared_row(siteops, chosen, monkeypatch, tmp_path):
    (tmp_path / "siteops.toml").write_text('provider_sunny_region = "east"')
    monkeypatch.setenv("SITEOPS_CONFIG", str(tmp_path / "siteops.toml"))
    add_provider(siteops.admin, "sunny", shared=True, token="stored", region="south")
    assert chosen() == ("sunny", "stored", "east")
    monkeypatch.setenv("SITEOPS_PROVIDER_SUNNY_REGION", "west")
    assert chosen() == ("sunny", "stored", "west")


def test_of_several_the_operator_must_pick_one(siteops, chosen):
    siteops.configure(provider_sunny_token="one", provider_rainy_token="two")
    with pytest.raises(Misconfigured, match="Several weather providers"):
        chosen()
    assert chosen(default="sunny")[0] == "sunny"
    siteops.configure(weather_provider="rainy")
    assert chosen(default="sunny")[:2] == ("rainy", "two")
    siteops.configure(weather_provider="cloudy")
    with pytest.raises(Misconfigured, match="cloudy is not installed"):
        chosen()


def test_half_of_the_credentials_is_not_taken_for_none(siteops, chosen):
    siteops.configure(provider_sunny_region="east")
    with pytest.raises(Misconfigured, match="token: Field required"):
        chosen()

import pytest

from siteops_core.sdk import ProviderError, VendorRefused
from siteops_core.sdk.testing.marketplace import ShopContract
from siteops_providers.marketplace import Marketplace
from tests.fakes.envato import Envato
from tests.fakes.server import Answer, FakeServer
from tests.harness.providers import add_provider, pairs

PATH = "/providers/marketplace"
LISTING = "GET /v3/market/buyer/list-purchases"


@pytest.fixture
def envato():
    with Envato() as fake:
        for item_id, name in ((2, "Slider"), (1, "forms"), (2, "Slider"), (3, "Gallery")):
            fake.sell("first-token", "plugin", item_id, name)
        fake.sell("first-token", "theme", 4, "Shop")
        fake.sell("second-token", "plugin", 5, "Booking")
        yield fake


@pytest.fixture
def buyer(siteops, envato):
    siteops.configure(provider_marketplace_base_url=envato.url)
    buyer = siteops.user()
    buyer.row = add_provider(buyer, "marketplace", token="first-token")
    return buyer


def names(client, query=""):
    return [each["name"] for each in client.get(f"{PATH}/plugins{query}")]


class TestEnvato(ShopContract):
    @pytest.fixture
    def driver(self, envato):
        return Marketplace({"token": "first-token"}, base_url=envato.url)

    @pytest.mark.parametrize(
        ("body", "words"),
        [({"download_url": "https://all"}, "no installable"), ({"error": 1, "description": "Limit"}, "Limit")],
    )
    def test_a_reply_without_the_zip_is_an_error(self, envato, driver, body, words):
        envato.faults["GET /v3/market/buyer/download"] = [Answer(200, body)]
        with pytest.raises(VendorRefused, match=words):
            driver.download_url("plugin", "1")


def test_users_list_and_download_only_their_own_purchases(siteops, envato, buyer):
    add_provider(siteops.admin, "marketplace", shared=True, token="second-token")
    assert names(buyer) == ["forms", "Gallery", "Slider"]
    assert names(siteops.admin) == ["Booking", "forms", "Gallery", "Slider"]
    assert names(siteops.user()) == []
    [theme] = buyer.get(f"{PATH}/themes")
    assert (theme["id"], theme["version"], theme["image_url"]) == (4, "3.1.0", "https://img.example.test/l.png")
    assert "licence-" not in siteops.stored_text()

    assert buyer.get(f"{PATH}/theme/4/download") == {"url": "https://files.example.test/4.zip"}
    buyer.get(f"{PATH}/plugin/5/download", expect=404)
    assert envato.count("GET", "/v3/market/buyer/download") == 1
    assert buyer.get("/providers/ssh/plugins", expect=400)["code"] == "not_supported"


def test_a_failed_refresh_keeps_the_list_and_goes_on_to_other_rows(siteops, envato, buyer):
    other = siteops.user()
    add_provider(other, "marketplace", token="second-token")
    before = names(buyer), names(other)
    envato.sell("second-token", "plugin", 6, "Chat")
    assert names(other) == before[1]

    empty = Answer(200, {"count": 0, "results": []})
    for faults, words in (([empty], "lists no plugins"), ([lambda usual: usual(), empty], "broke off after 2")):
        envato.faults[LISTING] = faults
        with pytest.raises(ProviderError, match=words):
            siteops.run_recurring("refresh-purchases")
        assert (names(buyer), names(other)) == (before[0], ["Booking", "Chat"])

    buyer.put(f"/providers/{buyer.row}", {"provider": {"credentials": pairs(token="second-token")}})
    assert names(buyer) == ["Booking", "Chat"]


def test_the_directory_is_searched_unless_offline(siteops):
    info = {"page": 2, "pages": 3, "results": 20}
    plugins, themes = {"info": info, "plugins": [{"slug": "forms", "requires": False}]}, {"info": info, "themes": []}
    with FakeServer(Answer(200, b"<p>Busy</p>"), Answer(200, plugins), Answer(200, themes)) as directory:
        siteops.configure(wordpress_api_url=directory.url)
        assert siteops.admin.get("/wp-plugins", expect=409)["code"] == "offline"
        siteops.configure(offline=False)
        path = "/wp-plugins?value=a%26b&page=2"
        assert siteops.admin.get(path, expect=502)["message"].startswith("wordpress.org: ")
        assert siteops.admin.get(path) == siteops.admin.get(path) == plugins
        assert siteops.admin.get("/wp-themes") == themes
    _, searched, browsed = directory.calls
    assert (searched.path, searched.query["request[search]"], searched.query["request[page]"]) == (
        "/plugins/info/1.2/",
        "a&b",
        "2",
    )
    assert (browsed.query["action"], browsed.query["request[browse]"]) == ("query_themes", "popular")

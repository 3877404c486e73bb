import pytest

from siteops_core.sdk import CredentialsRefused, RateLimited, VendorUnavailable
from siteops_core.sdk.testing.hosting import HostingContract
from siteops_providers.host_a import HostA
from siteops_providers.host_b import HostB
from siteops_providers.host_c import HostC
from siteops_providers.ssh import Ssh
from tests.fakes import gridpane, kinsta, rocket_net
from tests.fakes.server import Answer


class TestSsh(HostingContract):
    @pytest.fixture
    def driver(self):
        return Ssh()


class TestHostA(HostingContract):
    @pytest.fixture
    def fake(self):
        with kinsta.Kinsta() as fake:
            fake.site = fake.add_site("Acme")
            yield fake

    @pytest.fixture
    def driver(self, fake):
        return HostA({"api": kinsta.KEY, "token": kinsta.SESSION}, base_url=fake.url)

    def test_a_stale_session_token_is_refused(self, fake):
        with pytest.raises(CredentialsRefused, match="session token"):
            HostA({"api": kinsta.KEY, "token": "stale"}, base_url=fake.url).verify()

    @pytest.mark.parametrize(
        ("web_root", "home"),
        [(None, "public"), ("/current/web", "public/current/web"), ("/www/acme_1/public", "/www/acme_1/public")],
    )
    def test_the_web_root_is_a_subfolder_or_a_whole_path(self, fake, driver, web_root, home):
        fake.environment(fake.site).login["web_root"] = web_root
        assert driver.login(driver.environments(fake.site)[0]).home_directory == home

    @pytest.mark.parametrize("name", ["_acme.shop.acme.example.", "_acme.shop", "_acme"])
    def test_record_names_are_made_whole(self, fake, driver, name):
        fake.environment(fake.site).domains["shop"] = "shop.acme.example"
        fake.pending["shop"] = [{"name": name, "type": "txt", "value": "proof"}]
        [record] = driver.hostnames(driver.environments(fake.site)[0])[-1].pending
        assert (record.name, record.type) == ("_acme.shop.acme.example", "TXT")


class TestHostB(HostingContract):
    @pytest.fixture
    def fake(self):
        with gridpane.GridPane() as fake:
            yield fake

    @pytest.fixture
    def driver(self, fake):
        return HostB({"api_key": gridpane.KEY}, base_url=fake.url)

    def test_logins_are_joined_from_two_paged_lists(self, fake, driver):
        logins = [driver.login(driver.environments(site.id)[0]) for site in driver.sites()]
        assert [(each.address, each.username, each.password, each.home_directory) for each in logins] == [
            ("127.0.0.1", "one", "first", "/var/www/one.example/htdocs"),
            ("127.0.0.2", "two", "", "/var/www/two.example/htdocs"),
            ("127.0.0.1", "three", "third", "/var/www/three.example/htdocs"),
        ]
        assert len(fake.calls) == 5

    @pytest.mark.parametrize("second_page", [{"data": [], "meta": {"last_page": 2, "total": 3}}, []])
    def test_half_a_list_is_an_error(self, fake, driver, second_page):
        fake.faults["GET /site"] = [lambda usual: usual(), Answer(200, second_page)]
        with pytest.raises(VendorUnavailable, match="host_b"):
            driver.sites()

    def test_the_login_page_means_a_bad_key_and_a_429_is_not_retried(self, fake, driver):
        with pytest.raises(CredentialsRefused):
            HostB({"api_key": "wrong"}, base_url=fake.url).verify()
        fake.faults["GET /site"] = [Answer(429, {"error": {"code": 429}}, {"retry-after-endpoint": "7"})]
        with pytest.raises(RateLimited, match="7 s"):
            driver.sites()
        assert len(fake.calls) == 2


class TestHostC(HostingContract):
    site_id = str(rocket_net.SITE)

    @pytest.fixture
    def driver(self):
        with rocket_net.RocketNet() as fake:
            yield HostC({"token": "the-first-token"}, base_url=fake.url)

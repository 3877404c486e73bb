from datetime import timedelta

import pytest

from siteops_core.base.clock import as_text, now
from siteops_core.sdk.testing.analytics import AnalyticsServiceContract
from siteops_providers.analytics import Analytics
from tests.fakes.fathom import KEY, Fathom
from tests.fakes.routed import failing
from tests.fakes.server import Answer
from tests.harness.clients import eventually
from tests.harness.providers import add_provider

YEAR = "from_at=2025-01-01&to_at=2025-12-31"


@pytest.fixture
def fathom():
    with Fathom() as fake:
        fake.track(
            "TRACKER",
            ("2025-03-05 15:10:00", "a", "/", None),
            ("2025-03-05 15:20:00", "a", "/pricing", "search.example"),
            ("2025-03-06 09:00:00", "b", "/pricing", "search.example"),
            ("2025-12-31 23:00:00", "c", "/pricing", "search.example"),
        )
        fake.track("OTHER", ("2025-06-01 10:00:00", "z", "/private", None))
        yield fake


def tracked(siteops, code):
    site = siteops.add_site()
    siteops.ingest("update-fathom", site.site_id, {"environment_id": site.environment_id, "fathom": [{"code": code}]})
    return siteops.user(account=site.account_id), f"/sites/{site.site_id}/stats"


@pytest.fixture
def stats(siteops, fathom):
    siteops.configure(provider_analytics_base_url=fathom.url, provider_analytics_api_key=KEY)
    return tracked(siteops, "TRACKER")


class TestFathom(AnalyticsServiceContract):
    @pytest.fixture
    def driver(self, fathom):
        return Analytics({"api_key": KEY}, base_url=fathom.url)

    def test_rows_may_come_in_a_list_object(self, fathom, driver):
        rows = {"object": "list", "data": [{"date": "2025", "visits": 2, "pageviews": 3, "avg_duration": None}]}
        fathom.faults["GET /aggregations"] = [Answer(200, rows)]
        assert [each.pageviews for each in driver.traffic("TRACKER", self.days, "year")] == [3]


def test_each_site_shows_its_own_numbers(siteops, fathom, stats):
    (member, path), (other, other_path) = stats, tracked(siteops, "OTHER")
    year = member.get(f"{path}?{YEAR}")
    assert [(each["date"], each["visits"]) for each in year["items"]] == [("Mar 2025", 2), ("Dec 2025", 1)]
    assert year["summary"] == {"visits": 3, "pageviews": 4, "avg_duration": 21, "bounce_rate": 0.5}
    calls = len(fathom.calls)
    legacy = path.replace("/sites", "/site").replace("stats", "analytics")
    assert member.post(legacy, {"from_at": "2025-01-01", "to_at": "2025-12-31"}) == year
    assert len(fathom.calls) == calls

    assert len(member.get(f"{path}?to_at=2025-03-06&grouping=hour")["items"]) == 2
    hours = member.get(f"{path}?from_at=2025-03-05&to_at=2025-03-06&grouping=hour")["items"]
    assert [each["date"] for each in hours] == ["Mar 05 2025 3pm", "Mar 06 2025 9am"]
    assert member.get(f"{path}/top-pages?{YEAR}&limit=1") == [
        {"pathname": "/pricing", "visits": 3, "uniques": 3, "pageviews": 3}
    ]
    assert [each["referrer_hostname"] for each in member.get(f"{path}/top-referrers?{YEAR}")] == ["search.example", ""]
    assert [each["pathname"] for each in other.get(f"{other_path}/top-pages?{YEAR}")] == ["/private"]
    member.get(f"{path}?fathom_id=OTHER", expect=403)


def test_only_the_sites_own_tracker_is_shared(fathom, stats):
    member, path = stats
    member.post(f"{path}/share", {"fathom_id": "OTHER", "sharing": "public"}, expect=403)
    member.post(f"{path}/share", {"fathom_id": "TRACKER", "sharing": "private"}, expect=400)
    member.post(f"{path}/share", {"fathom_id": "tracker", "sharing": "private", "share_password": "sesame"})
    assert [each["sharing"] for each in fathom.sites.values()] == ["private", "none"]
    assert member.get(path)["site"]["share_url"] == "https://app.usefathom.com/share/tracker/tracker.example"


def test_a_failure_is_never_a_site_without_visitors(siteops, fathom, stats):
    member, path = stats
    fathom.faults["GET /aggregations"] = failing(500)
    assert member.get(f"{path}/top-pages", expect=502)["message"].startswith("analytics: ")
    assert "7 days" in member.get(f"{path}?grouping=hour&from_at=2025-03-01&to_at=2025-03-08", expect=400)["message"]
    member.get(f"{path}?from_at=2025-02-01&to_at=2025-01-01", expect=400)

    untracked = f"/sites/{siteops.add_site().site_id}/stats"
    assert siteops.admin.get(untracked, expect=400)["code"] == "stats_error"
    assert siteops.admin.get(f"{untracked}/top-pages") == []


def test_without_the_operators_key_only_a_users_own_row_serves_them(siteops, fathom):
    siteops.configure(provider_analytics_base_url=fathom.url)
    member, path = tracked(siteops, "TRACKER")
    add_provider(siteops.admin, "analytics", api_key=KEY)
    assert member.get(path, expect=400)["code"] == "provider_not_configured"
    assert siteops.admin.get(f"{path}?{YEAR}")["summary"]["visits"] == 3


@pytest.mark.one_database
def test_the_tracker_is_put_on_the_pages_and_taken_off(siteops, site, wordpress):
    def deploy(*trackers):
        change = {"environment": "production", "value": {"fathom": list(trackers)}}
        assert siteops.admin.finished(siteops.admin.put(f"/sites/{site.site_id}/fathom", change)["token"])["ok"]

    def head(home=None):
        moved = f"add_filter('home_url', fn () => '{home}');" if home else ""
        return wordpress.php(f"{moved} do_action('wp_head');")

    siteops.sync(site, home_url=wordpress.url)
    deploy({"domain": "shop.example", "code": "FIRST"}, {"domain": "https://www.blog.example/", "code": "SECOND"})
    assert '<script src="https://cdn.usefathom.com/script.js" data-site="FIRST" defer=""></script>' in head()
    assert 'data-site="SECOND"' in head("https://blog.example")
    assert "data-site" not in head("https://a-copy.example")
    assert siteops.environment(site)["fathom_analytics"][0] == {"domain": "shop.example", "code": "FIRST"}

    deploy()
    assert not list(wordpress.path.glob("wp-content/mu-plugins/siteops-*"))
    hostile = {"value": {"fathom": [{"code": '"><script>'}]}}
    siteops.admin.put(f"/sites/{site.site_id}/fathom", hostile, expect=400)


def test_the_last_years_visits_count_as_usage(siteops, fathom, worker):
    siteops.configure(provider_analytics_base_url=fathom.url, provider_analytics_api_key=KEY)
    fathom.track("SHOP", *((as_text(now() - timedelta(days)), str(days), "/", None) for days in (1, 100, 400)))
    shop, untracked = siteops.add_site(), siteops.add_site()
    siteops.ingest("usage-update", shop.site_id, {"environment_id": shop.environment_id, "storage": 5})
    for site, trackers in ((shop, [{"code": "SHOP"}]), (untracked, [])):
        siteops.ingest("update-fathom", site.site_id, {"environment_id": site.environment_id, "fathom": trackers})

    assert "visits: 1." in siteops.cli("schedule", "run", "visits").stdout

    assert eventually(lambda: siteops.environment(shop)["visits"]) == 2
    assert siteops.environment(shop)["storage"] == 5


def test_a_ranking_holds_ten_by_default(fathom, stats):
    member, path = stats
    fathom.track("TRACKER", *(("2025-03-05 15:10:00", "a", f"/{n}", f"{n}.example") for n in range(11)))

    assert [len(member.get(f"{path}/{ranking}?{YEAR}")) for ranking in ("top-pages", "top-referrers")] == [10, 10]

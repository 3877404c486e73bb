import pytest

from siteops_core.sdk import ProviderError
from siteops_core.sdk.testing.web_risk import LISTED, ThreatListsContract
from siteops_providers.web_risk import WebRisk
from tests.fakes.security_vendors import GoogleWebRisk
from tests.fakes.server import Answer
from tests.security.conftest import subjects, text_of

LISTS = ["MALWARE", "SOCIAL_ENGINEERING", "UNWANTED_SOFTWARE", "SOCIAL_ENGINEERING_EXTENDED_COVERAGE"]


@pytest.fixture
def google(siteops):
    with GoogleWebRisk({}) as fake:
        siteops.configure(offline=False, provider_web_risk_base_url=fake.url, provider_web_risk_api_key=fake.KEY)
        yield fake


@pytest.fixture
def sites(site_with):
    return {slug: site_with(slug, home_url=f"https://{slug}.example") for slug in ("bad", "fine", "odd")}


def test_the_daily_check_logs_each_day_and_mails_only_on_threats(siteops, google, sites, site_with):
    siteops.admin.delete(f"/sites/{site_with('gone', home_url='https://gone.example').site_id}")
    siteops.run_recurring("web-risk")
    assert siteops.mail() == []
    google.listed |= {"https://bad.example": LISTS, "https://odd.example": Answer(200, b"<html>")}

    siteops.run_recurring("web-risk")

    new, old = siteops.admin.get("/web-risk-logs")
    assert [(each["total_sites"], each["threats_found"], each["errors_count"]) for each in (new, old)] == [
        (3, 1, 1),
        (3, 0, 0),
    ]
    [threat], [error] = new["details"]["threats"], new["details"]["errors"]
    assert (threat["threat_types"], threat["expire_time"], error["name"]) == (
        LISTS,
        "2026-05-06 07:08:09",
        "odd.example",
    )
    assert subjects(siteops) == ["Web risk warning: bad.example"] and "MALWARE" in text_of(siteops.mail()[0])
    assert siteops.admin.post(f"/sites/{sites['bad'].site_id}/web-risk") == threat
    assert siteops.admin.post(f"/sites/{sites['fine'].site_id}/web-risk")["threat_types"] == []


def test_a_refused_key_is_tried_once_and_never_reads_as_clean(siteops, google, sites):
    siteops.configure(provider_web_risk_api_key="a-wrong-key")

    with pytest.raises(ProviderError, match="No site could be looked up"):
        siteops.run_recurring("web-risk")

    [log] = siteops.admin.get("/web-risk-logs")
    assert (log["errors_count"], len(google.calls)) == (3, 1)
    assert "API key not valid" in log["details"]["errors"][2]["error"] and "a-wrong-key" not in repr(log)


def test_without_a_key_nothing_is_asked_or_logged(siteops, google, sites):
    siteops.configure(provider_web_risk_api_key="")

    siteops.run_recurring("web-risk")

    assert siteops.admin.post(f"/sites/{sites['bad'].site_id}/web-risk", expect=400)["code"] == "missing_api_key"
    assert (siteops.admin.get("/web-risk-logs"), google.calls) == ([], [])


class TestGoogleWebRisk(ThreatListsContract):
    @pytest.fixture
    def driver(self):
        with GoogleWebRisk({LISTED: ["MALWARE"]}) as fake:
            yield WebRisk({"api_key": fake.KEY}, base_url=fake.url)

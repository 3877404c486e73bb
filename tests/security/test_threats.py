from datetime import timedelta

import pytest
from sqlalchemy import func, select, update

from siteops_core.base.clock import now
from siteops_core.base.errors import Problem
from siteops_core.sdk.testing.advisories import AdvisoryFeedContract
from siteops_core.security.vulnerabilities.models import Feed, Flaw
from siteops_core.security.vulnerabilities.ranges import Range
from siteops_providers.advisories import Advisories
from tests.fakes.security_vendors import COPYRIGHTS, Wordfence, advisory, feed
from tests.fakes.server import Answer
from tests.security.conftest import build, component, digest, subjects, text_of


def affected(siteops):
    return {
        (each["type"], each["slug"], each["version"]): [site["name"].split(".")[0] for site in each["affected_sites"]]
        for each in siteops.admin.get("/security-threats")["threats"]
    }


@pytest.mark.parametrize(
    ("versions", "version", "held"),
    [
        (Range(highest="2.9"), "2.10", False),
        (Range(highest="2.9"), "2.9", True),
        (Range(highest="2.9"), "2.9.0", True),
        (Range(highest="2.9"), "2.9.0.1", False),
        (Range(highest="2.9"), "v3.1", False),
        (Range(highest="3.0", includes_highest=False), "3.0-beta1", True),
        (Range(highest="3.0.0", includes_highest=False), "3.0", False),
        (Range(lowest="2.0", includes_lowest=False), "2.0", False),
        (Range(lowest="2.0"), "2.0-RC1", False),
        (Range(lowest="2.0", highest="2.0"), "2", True),
        (Range(highest="2.9"), "", None),
        (Range(highest="2.9"), "trunk", None),
        (Range(), "", True),
    ],
)
def test_a_range_holds_exactly_its_versions(versions, version, held):
    assert versions.holds(version) is held


def test_one_request_names_the_sites_with_a_flaw_until_they_are_updated(siteops, site_with, publish):
    site_with("newer", component("forms", "2.10"), core="6.8.1")
    beta = site_with("beta", component("Shop", "3.0-beta1", "inactive", title="<b>Shop</b>"))
    site_with("themed", themes=[component("shop", "1.0")], core="6.2")
    gone = site_with("gone", component("forms", "2.0"))
    siteops.admin.delete(f"/sites/{gone.site_id}")
    publish(
        advisory("forms", "2.9"),
        advisory("shop", "3.0", inclusive=False),
        advisory("wordpress", "6.2.1", lowest="6.0", type="core", rating="High"),
        advisory("forms", "3.0", rating="Medium"),
        advisory("forms", "4.0", informational=True),
    )

    assert affected(siteops) == {("plugin", "shop", "3.0-beta1"): ["beta"], ("core", "wordpress", "6.2"): ["themed"]}
    reply = siteops.admin.get("/security-threats")
    assert (reply["severity_summary"], reply["fleet_size"]) == ({"critical": 1, "high": 1}, 3)
    threat = reply["threats"][0]
    assert (threat["title"], threat["tracking"]["status"], threat["patch"]) == ("<b>Shop</b>", "new", None)
    [finding] = threat["findings"]
    assert finding["copyrights"] == COPYRIGHTS
    assert finding["wordfence_link"] == "https://www.wordfence.com/threat-intel/shop"

    siteops.sync(beta, plugins=[component("Shop", "3.0")])
    assert list(affected(siteops)) == [("core", "wordpress", "6.2")]


def test_every_threat_is_listed_and_not_only_a_hundred(siteops, site_with, publish):
    site_with("crowded", *(component(f"plugin-{number}", "1.0") for number in range(130)))
    publish(*(advisory(f"plugin-{number}", "1.0") for number in range(130)))
    assert siteops.admin.get("/security-threats")["total_threats"] == 130


def test_what_cannot_be_judged_is_listed_apart(siteops, site_with, publish):
    site_with("vague", component("forms", ""), component("shop", "1.0"))
    publish(advisory("forms", "2.9"), advisory("shop", "2.0", rating=None))
    reply = siteops.admin.get("/security-threats")
    assert reply["threats"] == []
    reasons = [(each["slug"], each["reason"]) for each in reply["undecided"]]
    assert reasons == [("forms", "unknown_version"), ("shop", "unrated_advisory")]


def test_a_newly_affected_site_raises_one_alert(siteops, site_with, publish):
    first = site_with("first", component("forms", "2.0"))
    site_with("second", component("forms", "2.1"))
    for _ in range(2):
        publish(advisory("forms", "2.9"))
        siteops.run_recurring("threat-alerts")
    assert subjects(siteops) == ["Newly vulnerable: 2 sites"]
    said = text_of(siteops.mail()[0])
    assert "first.example.test (Production)" in said and "threat-intel/forms" in said and "May be copied" in said

    for version in ("2.5", "3.0", "2.0", "2.0"):  # Still flawed, mended, flawed again.
        siteops.sync(first, plugins=[component("forms", version)])
        siteops.run_recurring("threat-alerts")
    assert subjects(siteops)[1:] == ["Newly vulnerable: first.example.test"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not valid JSON"),
        (b"{}", "holds no advisories"),
        (b"[1]", "holds no advisories"),
        (b'{"error": "busy"}', "unexpected shape at error"),
        (feed(*(advisory(f"other-{number}") for number in range(1100)))[:-50], "cut short"),
    ],
    ids=["nothing", "empty", "list", "error", "cut"],
)
def test_a_broken_feed_keeps_the_last_good_one_and_says_how_old_it_is(siteops, site_with, publish, content, cause):
    site_with("shop", component("forms", "2.0"), component("other-1", "1.0"))
    assert siteops.admin.get("/security-threats")["advisories"]["status"] == "missing"
    publish(advisory("forms", "2.9"))
    with siteops.installation.writing() as ctx:
        ctx.db.execute(update(Feed).values(completed_at=now() - timedelta(hours=5)))

    said = siteops.cli("advisories", "import", "-", input=content, expect=1).output
    assert cause in said and "5 hours old" in said
    assert list(affected(siteops)) == [("plugin", "forms", "2.0")]
    state = siteops.admin.get("/security-threats")["advisories"]
    assert (state["status"], state["age_seconds"] // 3600) == ("stale", 5) and cause in state["last_error"]

    publish(advisory("withdrawn"))
    assert affected(siteops) == {}
    assert siteops.admin.get("/security-threats")["advisories"]["status"] == "current"
    with siteops.installation.reading() as ctx:
        assert ctx.db.scalar(select(func.count()).select_from(Flaw)) == 2


def test_the_feed_is_downloaded_unless_offline(siteops, site_with):
    site_with("shop", component("forms", "2.0"))
    with Wordfence(feed(advisory("forms", "2.9"))) as vendor:
        siteops.configure(provider_advisories_base_url=vendor.url, provider_advisories_api_key=vendor.KEY)
        siteops.run_recurring("advisories")
        assert vendor.calls == []
        siteops.configure(offline=False)
        vendor.faults = [Answer(200, b'{"half of it', {"Content-Length": 500})]
        siteops.run_recurring("advisories")
        vendor.faults = [Answer(429, {"message": "Later"}, {"Retry-After": "1800"})]
        with pytest.raises(Problem, match=r"Too many calls.*are in use"):
            siteops.run_recurring("advisories")
    assert list(affected(siteops)) == [("plugin", "forms", "2.0")]


def test_an_audited_flaw_counts_for_that_version_and_older_ones(siteops, site_with, audit):
    for slug, version in (("older", "1.9"), ("same", "1.10"), ("newer", "1.11")):
        site_with(slug, component("forms", version))
    site_with("hacked", details={"loose_file_hashes": {"uploads/x.php": digest("shell.php ")}})
    audit(build("forms", "1.10", "high", "low"), build("shell.php", "", "critical", type="file"))
    patch = {"slug": "forms", "version": "1.10", "patched_version": "1.10.1", "download_url": "https://a.example/f.zip"}
    siteops.admin.post("/security-patches", patch)

    assert affected(siteops) == {
        ("plugin", "forms", "1.10"): ["older", "same"],
        ("file", "uploads/x.php", ""): ["hacked"],
    }
    threat = siteops.admin.get("/security-threats")["threats"][1]
    assert [each["severity"] for each in threat["findings"]] == ["high"]
    assert threat["patch"]["patched_version"] == "1.10.1" and threat["audit_date"]
    exact = siteops.admin.get("/security-threats/affected-sites?slug=forms&version=1.10&type=plugin")
    assert [each["name"] for each in exact] == ["same.example.test"]


def test_a_threat_is_tracked_noted_and_resolved(siteops, site_with, publish):
    site = site_with("shop", component("forms", "2.0"))
    publish(advisory("forms", "2.9"))
    named, post = {"slug": "forms", "version": "2.0", "type": "plugin"}, siteops.admin.post

    assert post("/security-threats/note", named | {"note": " "}, expect=400)["code"] == "empty_note"
    assert post("/security-threats/track", named | {"status": "done"}, expect=400)["code"] == "invalid_status"
    assert post("/security-threats/note", named | {"note": "Asked the author"})["status"] == "investigating"
    assert post("/security-threats/track", named | {"status": "reported"})["status"] == "reported"
    resolved = post("/security-threats/resolve", named | {"note": "Blocked <script>it</script>"})

    assert resolved == {"status": "resolved", "affected_sites": 1}
    tracking = siteops.admin.get("/security-threats")["threats"][0]["tracking"]
    assert tracking["resolved_at"] and len(tracking["notes"]) == 2
    timeline = str(siteops.admin.get(f"/sites/{site.site_id}/timeline"))
    assert "Resolved a security issue in forms" in timeline and "&lt;script&gt;" in timeline
    assert post("/security-threats/track", named | {"status": "new"})["resolved_at"] is None


class TestWordfence(AdvisoryFeedContract):
    @pytest.fixture
    def driver(self):
        with Wordfence(feed(advisory("contract", "2.4.0"), advisory("other", cwe=None, copyrights=[]))) as vendor:
            yield Advisories({"api_key": vendor.KEY}, base_url=vendor.url)


def test_a_feed_that_names_no_affected_version_leaves_the_last_one_in_use(siteops, site_with, publish):
    site_with("shop", component("forms", "1.0"))
    publish(advisory("forms"))

    refusal = siteops.cli("advisories", "import", "-", input=feed(advisory("forms", software=[])), expect=1)

    listed = siteops.admin.get("/security-threats")
    assert "names no affected version" in refusal.output
    assert (listed["total_threats"], listed["advisories"]["status"]) == (1, "stale")

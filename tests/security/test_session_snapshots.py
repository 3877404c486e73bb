import json
from datetime import timedelta

import pytest
from sqlalchemy import update

from siteops_core.base.clock import now
from siteops_core.security.admin_sessions.models import SessionSnapshot
from siteops_core.security.admin_sessions.rules import anomalies_in
from siteops_core.security.admin_sessions.schemas import Signal
from tests.security.conftest import subjects, text_of

INJECTED = {"injected_users": [{"user_id": 7, "injected_caps": ["edit_users"], "roles": {"3": "author"}}]}


def accounts(*logins):
    return {"total_users": 5, "accounts": [{"login": each, "is_admin": True} for each in logins]}


def tier(**counts):
    return {"admin_capable": counts}


def post(siteops, site, data, environment="production", **options):
    return siteops.ingest("session-snapshot", site.site_id, data, environment=environment, **options)


def snapshots(siteops, site, query="", environment="production"):
    return siteops.admin.get(f"/sites/{site.site_id}/{environment}/session-snapshots?{query}")["snapshots"]


@pytest.mark.parametrize(
    ("old", "new", "found"),
    [
        (None, INJECTED | accounts("a") | tier(unique_ips=50) | {"super_admins": ["a"]}, ["critical injected_caps"]),
        (INJECTED, INJECTED, []),
        (accounts("a", "gone"), accounts("a", "b", "b", "c"), ["high new_admin_capable_account"] * 2),
        (
            {"redefined_role_audit": []},
            {"redefined_role_audit": {"editor": ["update_core"]}},
            ["high role_cap_escalation"],
        ),
        ({"redefined_role_audit": {"a": ["edit_users"]}}, {"redefined_role_audit": {"a": ["edit_users", "read"]}}, []),
        ({}, {"admin_capable_roles": ["administrator", "helper"]}, ["high new_admin_capable_role"]),
        ({"super_admins": ["a"]}, {"super_admins": ["a", "b"]}, ["high new_super_admin"]),
        ({}, tier(unique_ips=3, active_sessions=7), []),
        ({}, tier(unique_ips=4, active_sessions=8), ["medium admin_ip_spike", "medium admin_session_spike"]),
        (tier(unique_ips=5, active_sessions=5), tier(unique_ips=9, active_sessions=14), []),
        (tier(unique_ips=5), tier(unique_ips=10) | {"administrator": {"unique_ips": 4}}, ["medium admin_ip_spike"] * 2),
        (tier(active_sessions=5), tier(active_sessions=15), ["medium admin_session_spike"]),
    ],
)
def test_the_seven_rules(old, new, found):
    anomalies = anomalies_in(Signal(**new), None if old is None else Signal(**old))

    assert [f"{each['severity']} {each['type']}" for each in anomalies] == found


def test_a_snapshot_is_compared_with_its_own_environments_last_and_sends_no_mail(siteops):
    site = siteops.add_site(staging={})
    first = post(siteops, site, json.dumps(accounts("a") | {"collected_at": "2026-03-04T05:06:07+01:00", "own": 1}))
    post(siteops, site, accounts("b") | {"environment_id": site.staging_id}, environment="unknown")

    second = post(siteops, site, accounts("a", "b") | INJECTED)

    assert [(each["anomalies"], each["max_severity"]) for each in (first, second)] == [(0, "none"), (2, "critical")]
    new, old = snapshots(siteops, site)
    assert (old["collected_at"], old["payload"]["own"], new["injected_caps_count"]) == ("2026-03-04 04:06:07", 1, 1)
    assert (len(snapshots(siteops, site, "limit=0")), len(snapshots(siteops, site, environment="staging"))) == (1, 1)
    [entry] = siteops.activity("action=session_anomaly")
    assert entry["description"].endswith("was directly granted edit_users. [high] New administrator: b.")
    assert (entry["entity_type"], entry["context"]["environment_id"]) == ("environment", site.environment_id)
    assert (entry["context"]["anomalies"], siteops.mail()) == (new["anomalies"], [])


def test_a_bad_snapshot_is_refused_and_stores_nothing(siteops):
    site, other = siteops.add_site(), siteops.add_site()

    for data in (None, "{", "[1]", 7, {"total_users": "many"}, {"accounts": [7]}, {"own": "x" * 1_000_001}):
        assert post(siteops, site, data, expect=400)["code"] == "session_snapshot_invalid"
    post(siteops, site, {"environment_id": other.environment_id}, environment=None, expect=400)
    post(siteops, site, '{"own": "\\u0000"}', expect=400)
    post(siteops, site, '{"own": NaN}', expect=400)

    assert snapshots(siteops, site) == snapshots(siteops, other) == []


def test_the_digest_lists_every_pending_serious_snapshot_once(siteops):
    shop, blog, busy = (siteops.add_site(slug) for slug in ("shop", "blog", "busy"))
    for site, *signals in (
        (shop, accounts("a"), accounts("a", "<b>first</b>"), accounts("a", "second"), accounts("a")),
        (blog, INJECTED),
        (busy, accounts(), tier(unique_ips=9)),
    ):
        for signal in signals:
            post(siteops, site, signal)

    siteops.run_recurring("session-digest"), siteops.run_recurring("session-digest")

    [mail] = siteops.mail()
    text = text_of(mail)
    assert subjects(siteops) == ["Session anomalies: 2 environments"]
    assert text.index("blog.") < text.index("<b>first</b>") < text.index("second") and "busy" not in text
    assert "<b>first" not in mail.get_body(["html"]).get_content()
    listed = siteops.admin.get("/session-anomalies?severity=medium")["anomalies"]
    assert [(each["site_name"][:4], bool(each["alerted_at"])) for each in listed] == [
        *(("busy", False), ("blog", True), ("shop", True), ("shop", True))
    ]
    assert [siteops.admin.get(f"/session-anomalies?{q}")["count"] for q in ("", "severity=critical", "limit=2")] == [
        3,
        1,
        2,
    ]


def test_old_snapshots_go_but_for_anomalies_and_the_baseline(siteops):
    site = siteops.add_site()
    for logins in ("a", "ab", "ab", "a"):
        post(siteops, site, accounts(*logins))
    with siteops.installation.writing() as ctx:
        ctx.db.execute(update(SessionSnapshot).values(created_at=now() - timedelta(days=91)))

    siteops.run_recurring("purge-session-snapshots")

    assert [(len(each["payload"]["accounts"]), each["anomaly_count"]) for each in snapshots(siteops, site)] == [
        (1, 0),
        (2, 1),
    ]


def test_collector_text_brings_its_signal_and_a_bad_one_spoils_no_sync(siteops):
    site = siteops.add_site()

    def ingest(core, signal):
        text = f"plugins:[]\nthemes:[]\ncore:{core}\nsession_signal:{json.dumps(signal)}\n"
        return siteops.cli("ingest", "collector", "--site", site.site_id, "-", input=text).output

    ingest("6.7", INJECTED)

    assert "No session snapshot was stored" in ingest("6.8", {"total_users": "many"})
    assert siteops.environment(site)["core"] == "6.8"
    assert [each["max_severity"] for each in snapshots(siteops, site)] == ["critical"]


def test_a_snapshot_that_comes_late_raises_nothing_a_second_time(siteops):
    site = siteops.add_site()
    posts = [
        (1, accounts("a", "gone")),
        (3, accounts("a", "new")),
        (2, accounts("a", "gone")),
        (4, accounts("a", "new")),
    ]

    replies = [post(siteops, site, data | {"collected_at": f"2025-03-0{day}T10:00:00Z"}) for day, data in posts]

    assert [each["anomalies"] for each in replies] == [0, 1, 0, 0]

from datetime import UTC, datetime, timedelta

from sqlalchemy import update

from siteops_core.organization.activity.models import Action, Activity
from siteops_core.organization.activity.recording import Subject, record


def test_an_entry_says_who_did_what_from_where(siteops):
    site = siteops.add_site("shop")
    siteops.ingest("site-delete", site.site_id)

    created, erased = siteops.activity()

    assert (created["action"], created["entity_type"], created["entity_id"]) == ("created", "site", site.site_id)
    assert (created["user_name"], created["ip_address"], created["context"]) == ("admin", "127.0.0.1", {})
    assert f"{datetime.fromtimestamp(created['created_at'], UTC):%Y-%m-%d %H:%M:%S}" == created["created_at_raw"]
    assert (erased["user_id"], erased["user_name"], erased["avatar_url"]) == (0, "System", "")


def test_an_entry_from_the_command_line_has_no_address(siteops):
    siteops.cli("keys", "generate")

    assert "ip_address" not in siteops.activity()[0]


def test_a_proxys_header_counts_only_when_the_proxy_is_trusted(siteops):
    first, second = siteops.add_site(), siteops.add_site()
    forwarded = {"X-Forwarded-For": "198.51.100.9, 203.0.113.7"}

    siteops.admin.delete(f"/sites/{first.site_id}", headers=forwarded)
    siteops.configure(trusted_proxies=["127.0.0.0/8"])
    siteops.admin.delete(f"/sites/{second.site_id}", headers=forwarded)

    assert [item["ip_address"] for item in siteops.activity("action=deleted")] == ["127.0.0.1", "203.0.113.7"]


def test_members_read_only_their_accounts_entries_at_their_level(siteops):
    agency, customer = siteops.account(), siteops.account()
    siteops.add_site("ours", account=agency, customer_id=customer)
    foreign = siteops.add_site("theirs")

    for account in (agency, customer):
        member = siteops.user(account=account, level="sites-only")
        [item] = member.get("/activity-logs")["items"]
        assert (item["entity_name"], item["account_id"]) == ("ours.example.test", account)
        member.get(f"/activity-logs?account_id={foreign.account_id}", expect=403)
    assert siteops.user(account=customer, level="domains-only").get("/activity-logs")["total"] == 0
    assert siteops.user().get("/activity-logs") == {"items": [], "total": 0, "page": 1, "pages": 0}


def test_dates_cover_whole_days_and_the_page_size_is_clamped(siteops):
    for _ in range(3):
        siteops.add_site()
    day = datetime.fromisoformat(siteops.activity()[-1]["created_at_raw"]).date()

    assert siteops.activity(f"date_from={day}&date_to={day}")
    assert siteops.activity(f"date_from={day + timedelta(days=1)}") == []
    assert siteops.admin.get("/activity-logs?per_page=0")["pages"] == 3
    with siteops.installation.writing() as ctx:
        for _ in range(200):
            record(ctx, Subject("site", None, "Shop"), Action.UPDATED, "Changed it")
    sizes = [len(siteops.admin.get(f"/activity-logs{query}")["items"]) for query in ("", "?per_page=999")]
    assert sizes == [50, 200]


def test_days_are_those_of_the_readers_time_zone(siteops):
    siteops.add_site()
    with siteops.installation.writing() as ctx:
        ctx.db.execute(update(Activity).values(created_at=datetime(2026, 3, 30, 22, 37, tzinfo=UTC)))

    def found(day, zone):
        return bool(siteops.admin.get(f"/activity-logs?date_from={day}&date_to={day}&timezone={zone}")["items"])

    assert [found(f"2026-03-{day}", "Europe/Berlin") for day in (30, 31)] == [False, True]
    assert [found(f"2026-03-{day}", "UTC") for day in (30, 31)] == [True, False]
    assert not found("9999-12-31", "America/Denver")

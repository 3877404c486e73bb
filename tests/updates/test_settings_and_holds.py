from datetime import UTC, datetime, timedelta

import pytest

from siteops_core.base.clock import now
from siteops_core.updates.rules import why_excluded
from siteops_core.updates.schemas import Component, Rules, Window


def test_settings_are_saved_and_an_omitted_exclude_list_stays(siteops):
    site = siteops.add_site(staging={})
    member, path = siteops.user(account=site.account_id, level="sites-only"), f"/sites/{site.site_id}/settings"
    window = {"start": "22:00", "end": "04:00", "days": ["sat"], "timezone": "Europe/Berlin"}
    value = {"updates_enabled": False, "updates_exclude_themes": ["divi"], "updates_window": window}

    assert member.put(path, {"environment": "Staging", "value": value})["status"] == "queued"
    assert siteops.environment(site, 1)["updates_exclude_themes"] == ["divi"]
    assert [siteops.environment(site, index)["updates_enabled"] for index in (0, 1)] == [1, 0]
    [saving] = siteops.activity("entity_type=site&action=updated")
    assert (saving["user_id"], saving["context"]["updates_enabled"]) == (member.user_id, False)

    member.put(path, {"environment": "Staging", "value": {"updates_enabled": True}})
    saved = member.get(f"{path}?environment=staging")
    assert (saved["updates_exclude_themes"], saved["updates_window"]) == (["divi"], window)
    for wrong, said in [
        ({"timezone": "../Mars"}, "time zone"),
        ({"end": "22:30"}, "an hour"),
        ({"end": "25:00"}, "end"),
    ]:
        assert said in member.put(path, {"value": value | {"updates_window": window | wrong}}, expect=400)["message"]


@pytest.mark.parametrize(
    ("day", "hour", "is_open"),
    [(6, 19, False), (6, 20, True), (7, 1, True), (7, 2, False), (6, 1, False), (7, 21, False)],
)
def test_a_window_past_midnight_belongs_to_the_day_that_it_starts(day, hour, is_open):
    saturday_night = Window(start="22:00", end="04:00", days=["sat"], timezone="Europe/Berlin")
    assert saturday_night.is_open(datetime(2026, 6, day, hour, tzinfo=UTC)) is is_open


def test_no_site_is_contacted_outside_its_window(siteops, worker):
    site = siteops.add_site()
    start, end = (f"{now() + timedelta(hours=hours):%H:%M}" for hours in (3, 5))
    value = {"updates_enabled": True, "updates_window": {"start": start, "end": end}}
    siteops.admin.put(f"/sites/{site.site_id}/settings", {"value": value})
    job = siteops.admin.command("update-wp", site.site_id)
    assert job["ok"] and job["response"].startswith("The maintenance window is closed.")


@pytest.mark.parametrize(("policy", "allowed"), [("all", ["6.1.9", "6.10"]), ("minor", ["6.1.9"]), ("none", [])])
def test_the_core_policy_tells_minor_releases_from_major_ones(policy, allowed):
    rules, core = Rules(updates_enabled=True, updates_core=policy), Component(type="core")
    assert [each for each in ("6.1.9", "6.10") if not why_excluded(rules, core, "6.1", each)] == allowed


def test_a_customer_holds_and_releases_only_for_their_own_account(siteops):
    account = siteops.account()
    owner, stranger = siteops.user(account=account), siteops.user(account=siteops.account())
    release = {"type": "plugin", "slug": "forms", "version": "2.0"}
    [own] = owner.post("/update-holds", release)["holds"]
    [fleet] = siteops.admin.post("/update-holds", release)["holds"]

    assert (own["account_id"], fleet["account_id"]) == (account, None)
    assert owner.post("/update-holds", release)["holds"] == [own]
    assert stranger.get("/update-holds") == [fleet]
    stranger.delete(f"/update-holds/{own['hold_id']}", expect=403)
    owner.delete(f"/update-holds/{fleet['hold_id']}", expect=403)
    owner.delete(f"/update-holds/{own['hold_id']}")
    assert owner.get("/update-holds") == [fleet]

from functools import partial

import pytest

from tests.fakes.routed import failing
from tests.harness.billing import at_once, text_of
from tests.harness.history import at


@pytest.fixture
def travel(clock):
    def to(when):
        clock(at(when))

    to("2024-02-10")
    return to


@pytest.fixture
def run(siteops, travel):
    """The subjects of all mail so far."""

    def run_at(when):
        travel(when)
        siteops.run_recurring("reports")
        return [each["Subject"] for each in siteops.mail()]

    return run_at


@pytest.fixture
def schedule(shop, owner, travel):
    def add(expect=200, by=owner, **fields):
        body = {"site_ids": [shop.site_id], "recipient": "client@example.test", **fields}
        return by.post("/scheduled-reports", body, expect=expect).get("id")

    return add


@pytest.mark.parametrize(
    ("interval", "due", "period", "then"),
    [
        ("monthly", "2024-03-01", "Feb 1, 2024 to Feb 29, 2024", "2024-04-01"),
        ("quarterly", "2024-04-01", "Jan 1, 2024 to Mar 31, 2024", "2024-07-01"),
        ("yearly", "2025-01-01", "Jan 1, 2024 to Dec 31, 2024", "2026-01-01"),
    ],
)
def test_a_run_covers_the_period_that_has_just_ended_once(
    siteops, owner, schedule, run, travel, interval, due, period, then
):
    schedule(interval=interval)
    assert run(f"{due} 05:59") == []
    travel(f"{due} 06:00")
    at_once(*[partial(siteops.run_recurring, "reports")] * 2)

    assert run(f"{due} 07:00") == [f"Maintenance report for shop.example.test, {period}"]
    (listed,) = owner.get("/scheduled-reports")
    assert (listed["last_run"], listed["next_run"]) == (f"{due} 06:00:00", f"{then} 06:00:00")


def test_after_a_long_pause_only_the_latest_period_is_sent(shop, schedule, run):
    schedule(account_id=shop.account_id)
    run("2024-06-15")
    assert run("2024-06-16") == ["Account report for Acme, May 1, 2024 to May 31, 2024"]


@pytest.mark.parametrize("of_account", [False, True])
def test_someone_who_is_no_longer_the_owner_sends_nothing_and_is_told_once(
    siteops, shop, owner, schedule, run, of_account
):
    schedule_id = schedule(account_id=(of_account and shop.account_id) or None)
    heir = siteops.user(account=shop.account_id)
    schedule(by=heir, expect=403)
    siteops.admin.put(f"/accounts/{shop.account_id}/users/{heir.user_id}/level", {"level": "full-billing"})
    before = run("2024-02-11")
    run("2024-03-02")

    assert run("2024-04-02")[len(before) :] == ["A scheduled report was not sent"]
    assert "no active site" in owner.get("/scheduled-reports")[0]["last_error"]
    owner.put(f"/scheduled-reports/{schedule_id}", {"recipient": "other@example.test"}, expect=403)
    owner.delete(f"/scheduled-reports/{schedule_id}")
    assert siteops.admin.get("/scheduled-reports") == []


def test_a_deleted_site_drops_out(siteops, shop, owner, schedule, run):
    gone = siteops.add_site("gone", account=shop.account_id)
    schedule_id = schedule(site_ids=[gone.site_id, shop.site_id])
    siteops.admin.delete(f"/sites/{gone.site_id}")
    assert run("2024-03-02")[-1].startswith("Maintenance report for shop.example.test,")
    owner.put(f"/scheduled-reports/{schedule_id}", {"recipient": "other@example.test"})


def test_a_change_keeps_the_other_fields(siteops, shop, owner, schedule):
    path = f"/scheduled-reports/{schedule(account_id=shop.account_id)}"

    def listed(*fields):
        return [owner.get("/scheduled-reports")[0][each] for each in fields]

    owner.put(path, {"interval": "yearly"})
    assert listed("account_name", "site_ids", "next_run") == ["Acme", [], "2025-01-01 06:00:00"]
    owner.put(path, {"site_ids": [shop.site_id]})
    assert listed("account_id", "site_names", "interval") == [None, ["shop.example.test"], "yearly"]
    foreign = siteops.add_site()
    assert owner.put(path, {"account_id": foreign.account_id}, expect=403)["code"] == "unauthorized_account"
    assert "beyond the rights" in siteops.admin.put(path, {"site_ids": [foreign.site_id]}, expect=400)["message"]
    assert siteops.user().delete(path, expect=403)["code"] == "unauthorized"
    assert listed("site_ids", "recipient") == [[shop.site_id], "client@example.test"]


def test_a_report_cut_short_by_a_rate_limit_goes_on_where_it_stopped(siteops, shop, schedule, run, track, fathom):
    track(shop, ("2024-02-05 10:00:00", "a", "/", None))
    schedule()
    fathom.faults["GET /aggregations"] = [lambda usual: usual(), *failing(429)]
    assert run("2024-03-01 06:00") == []
    run("2024-03-01 06:05")
    assert "Visits: 1" in text_of(siteops.mail()[0])
    assert sum("date_grouping" in each.query for each in fathom.calls) == 1


def test_after_a_day_a_report_goes_without_its_traffic(siteops, shop, schedule, run, track, fathom):
    track(shop)
    schedule()
    fathom.faults["GET /aggregations"] = failing(503, times=9)
    assert run("2024-03-02 05:00") == []
    run("2024-03-02 06:00")
    assert "could not be read" in text_of(siteops.mail()[0])

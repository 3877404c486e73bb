from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import delete

from siteops_core.organization.accounts.models import Membership
from tests.harness.clients import eventually

AT = {"date": "2090-01-01", "time": "12:00", "timezone": "UTC"}


@pytest.fixture
def tick(siteops, clock):
    def at(moment):
        clock(moment)
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(siteops.run_recurring, ["start-scheduled-scripts"] * 3))
        return siteops.admin.get("/running")

    return at


def schedule(client, site, code="true", expect=200, **run_at):
    body = {"environment_id": site.environment_id, "code": code, "run_at": AT | run_at}
    return client.post("/scripts/schedule", body, expect=expect)


@pytest.mark.parametrize("date", ["2090-03-26", "2090-10-29"], ids=["skipped", "repeated"])
def test_a_script_at_half_past_two_on_a_daylight_saving_night_runs_once(siteops, worker, sshd, tmp_path, tick, date):
    site = siteops.enrol(sshd, tmp_path)
    schedule(siteops.admin, site, "echo ran >> runs", date=date, time="02:30", timezone="Europe/Berlin")
    midnight = datetime.fromisoformat(date).replace(tzinfo=UTC)

    started = [len(tick(midnight + timedelta(minutes=30 * step))) for step in range(6)]

    assert started == ([0, 0, 0, 1, 1, 1] if "-03-" in date else [0, 1, 1, 1, 1, 1])
    eventually(lambda: siteops.admin.get(f"/sites/{site.site_id}/timeline"))
    assert (tmp_path / "runs").read_text() == "ran\n"
    assert siteops.environment(site)["scheduled_scripts"] == []


def test_a_script_is_changed_and_cancelled_only_before_its_time(siteops, tick):
    site = siteops.add_site()
    author, editor = (siteops.user(name, account=site.account_id) for name in ("author", "editor"))
    first, second = (schedule(author, site, "echo licence-key")["script_id"] for _ in range(2))

    editor.post(f"/scripts/{first}", {"run_at": AT | {"timezone": "Asia/Tokyo"}})
    editor.delete(f"/scripts/{second}")

    [shown] = siteops.environment(site)["scheduled_scripts"]
    due = datetime(2090, 1, 1, 3, tzinfo=UTC)
    assert (shown["code"], shown["author"], shown["run_at"]) == ("echo licence-key", "editor", due.timestamp())
    assert "licence-key" not in siteops.stored_text()
    siteops.cli("pause")
    assert tick(due) == []
    siteops.cli("resume")
    assert [each["process_id"] for each in tick(due)] == [each["process_id"] for each in editor.get("/running")] != []
    editor.post(f"/scripts/{first}", {"run_at": AT}, expect=409)
    editor.delete(f"/scripts/{first}", expect=409)

    siteops.start_worker()
    [mail] = eventually(siteops.mail)
    assert (mail["To"], "failed" in mail["Subject"]) == (editor.email, True)


def test_a_script_does_not_run_once_its_author_has_lost_access(siteops, tick):
    site = siteops.add_site()
    author = siteops.user(account=site.account_id)
    schedule(author, site)
    with siteops.installation.writing() as ctx:
        ctx.db.execute(delete(Membership).filter_by(user_id=author.user_id))

    assert tick(datetime(2091, 1, 1, tzinfo=UTC)) == []
    assert "no longer has access" in siteops.activity("action=failed")[0]["description"]
    assert schedule(author, site, expect=403)["code"] == "token_invalid"


@pytest.mark.one_database
def test_an_hour_needs_no_leading_zero(siteops):
    site = siteops.add_site()
    schedule(siteops.admin, site, time="2:30")
    assert siteops.environment(site)["scheduled_scripts"][0]["run_at"] % 86_400 == 9000


def test_a_bad_time_is_refused(siteops):
    site = siteops.add_site()
    wrong = [{"date": "2090-02-30"}, {"date": "2020-01-01"}, {"date": "9999-12-31"}, {"time": "25:00"}, {"time": 3}]
    wrong += [{"time": "12:00Z"}, *({"timezone": zone} for zone in ("Mars/Base", "Europe", "../x", ""))]

    for run_at in wrong:
        assert schedule(siteops.admin, site, expect=400, **run_at)["message"].startswith("run_at")
    schedule(siteops.admin, site, " ", expect=400)

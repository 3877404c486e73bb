import json
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta

import pytest
from sqlalchemy import select, true, update

from siteops_core.base.clock import now
from siteops_core.jobs.models import Lane, Task, TaskState
from siteops_core.jobs.operations import Operation
from siteops_core.jobs.scheduling.models import Turn
from siteops_core.jobs.scheduling.schedules import DAY, HOUR, Schedule
from siteops_core.jobs.starting import start_job
from siteops_core.jobs.work import Failed, Work
from siteops_core.sites.models import Environment, Site
from tests.harness.clients import eventually


class Chores:
    """A schedule of the test's own, in place of the product's."""

    def __init__(self, siteops, monkeypatch):
        self.siteops, self.done, self.failing = siteops, [], False

        def sweep(work: Work, _: None) -> None:
            if self.failing:
                raise Failed("The broom broke.")
            self.done.append(work.environment.site.site)

        def periods(ctx):
            return {HOUR: Site.site == "hourly", DAY: true()}

        operation = Operation("sweep", sweep, Lane.COMMAND, (), False)
        self.schedule = Schedule("sweep", operation, None, periods, changes_sites=True, over_ssh=True)
        declared = siteops.installation.declared._by_kind
        self.schedules = {"sweep": self.schedule}
        monkeypatch.setitem(declared, Schedule, self.schedules)
        monkeypatch.setitem(declared[Operation], "sweep", operation)
        monkeypatch.setattr("siteops_core.cli.schedules.open_installation", lambda: siteops.installation)

    def site(self, slug, server="server"):
        return self.siteops.add_site(slug, production={"address": f"{server}.example.test"})

    def tick(self):
        self.siteops.run_recurring("start-scheduled-work")

    def fall_behind(self, by):
        self.tick()
        with self.siteops.installation.writing() as ctx:
            ctx.db.execute(
                update(Turn).where(Turn.due_at.is_not(None)).values(due_at=now() - by, owed_since=now() - by)
            )

    def tasks(self):
        with self.siteops.installation.reading() as ctx:
            return ctx.db.scalars(select(Task)).all()

    def settle(self):
        eventually(lambda: all(task.state is TaskState.DONE for task in self.tasks()))

    def shown(self):
        return {row["site"]: row for row in json.loads(self.siteops.cli("schedule", "show", "sweep", "--json").stdout)}


@pytest.fixture
def chores(siteops, monkeypatch):
    return Chores(siteops, monkeypatch)


@pytest.mark.one_database
def test_turns_are_spread_evenly_and_come_once_in_each_period(chores):
    start = now().replace(minute=0, second=0, microsecond=0)
    turns = [chores.schedule.next_turn(each, 86400, start) for each in range(1, 2401)]

    assert all(start < turn <= start + DAY for turn in turns)
    assert all(95 <= count <= 105 for count in Counter(turn.hour for turn in turns).values())
    assert chores.schedule.next_turn(1, 86400, turns[0]) == turns[0] + DAY


def test_missed_work_is_caught_up_once_however_many_workers_look(siteops, chores, worker):
    for slug in ("hourly", "daily"):
        chores.site(slug)
    siteops.admin.delete(f"/sites/{chores.site('deleted').site_id}")
    siteops.add_site("no-login")
    chores.fall_behind(3 * DAY)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: chores.tick(), range(4)))
    chores.settle()

    assert sorted(chores.done) == ["daily", "hourly"]
    assert {task.lane for task in chores.tasks()} == {Lane.BACKGROUND}
    shown = chores.shown()
    assert set(shown) == {"daily", "hourly"}
    assert shown["hourly"]["last_start"] <= shown["hourly"]["last_success"] <= shown["hourly"]["next"]
    assert shown["hourly"]["next"] <= f"{now() + HOUR:%F %T}"


@pytest.mark.parametrize(("servers", "scheduled_at_once"), [(1, 2), (5, 3)])
def test_a_backlog_of_scheduled_work_leaves_room_for_a_persons_job(
    siteops, chores, monkeypatch, servers, scheduled_at_once
):
    siteops.configure(background_threads=4)
    may_end, restored = threading.Event(), threading.Event()

    def sweep_slowly(work: Work, _: None) -> None:
        may_end.wait(120)

    def restore(work: Work, _: None) -> None:
        restored.set()

    restoring = Operation("put-back", restore, Lane.BACKGROUND, (), False)
    monkeypatch.setitem(siteops.installation.declared._by_kind[Operation], "put-back", restoring)
    chores.schedule.operation.function = sweep_slowly
    sites = [chores.site(f"site{number}", f"server{number % servers}") for number in range(5)]
    chores.fall_behind(HOUR)
    chores.tick()
    siteops.start_worker()

    def running():
        return sum(each.state is TaskState.RUNNING for each in chores.tasks())

    try:
        eventually(lambda: running() >= scheduled_at_once)
        with siteops.installation.writing() as ctx:
            start_job(ctx, restoring, None, [ctx.db.get_one(Environment, sites[0].environment_id)])
        assert restored.wait(60)
        eventually(lambda: running() == scheduled_at_once)
    finally:
        may_end.set()
    chores.settle()
    assert all(each.ok for each in chores.tasks())


def test_a_schedule_can_be_switched_off(siteops, chores):
    chores.site("daily")
    chores.fall_behind(DAY)
    siteops.configure(skip_schedules="sweep")

    chores.tick()

    assert (chores.tasks(), chores.shown()) == ([], {})


def test_a_pause_takes_back_queued_changes_and_resuming_runs_them(siteops, chores):
    chores.site("daily")
    chores.fall_behind(DAY)
    chores.tick()

    siteops.cli("pause")
    siteops.start_worker()
    chores.tick()
    siteops.run_recurring("alert-overdue-work")
    assert [task.error for task in chores.tasks()] == ["Not run: scheduled changes were paused."]
    assert "siteops resume" in siteops.cli("schedule", "run", "sweep", expect=1).output

    siteops.cli("resume")
    siteops.run_recurring("alert-overdue-work")
    chores.tick()
    chores.settle()
    assert (chores.done, siteops.mail()) == (["daily"], [])


def test_work_that_changes_nothing_ignores_a_pause_and_is_retried(siteops, chores, worker):
    chores.schedules["sweep"] = replace(chores.schedule, changes_sites=False)
    chores.site("daily")
    chores.failing = True
    siteops.cli("pause")

    siteops.cli("schedule", "run", "sweep")
    chores.settle()

    assert chores.shown()["daily"]["error"] == "The broom broke."
    assert chores.shown()["daily"]["next"] <= f"{now() + 2 * HOUR:%F %T}"


def test_overdue_work_raises_one_alert_until_it_succeeds_again(siteops, chores, worker):
    def alerts_after(lateness, *, failing):
        chores.failing = failing
        chores.fall_behind(lateness)
        chores.tick()
        chores.settle()
        siteops.run_recurring("alert-overdue-work")
        return [mail["Subject"] for mail in siteops.mail()]

    chores.site("hourly")
    chores.site("daily")

    assert alerts_after(timedelta(hours=5), failing=True) == []
    assert alerts_after(DAY, failing=True) == ["Scheduled work is overdue: sweep (2)"]
    assert "The broom broke." in siteops.mail()[0].get_body(("plain",)).get_content()
    assert json.loads(siteops.cli("schedule", "list", "--json").stdout)[0]["overdue"] == 2
    assert len(alerts_after(DAY, failing=True)) == len(alerts_after(DAY, failing=False)) == 1
    assert len(alerts_after(DAY, failing=True)) == 2


def test_a_minute_with_nothing_due_takes_as_many_statements_however_large_the_fleet(siteops, chores):
    counts = []
    for number in range(3):
        chores.site(f"site{number}")
        chores.fall_behind(-DAY)
        with siteops.statements() as seen:
            chores.tick()
        counts.append(len(seen))

    assert len(set(counts)) == 1

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

from siteops_core.base.clock import now
from siteops_core.base.leases import Lease
from siteops_core.base.recurring import RecurringTask
from siteops_core.jobs.models import RecurringRun
from siteops_core.jobs.recurring_runs import due_tasks, run_recurring
from siteops_core.worker import consumer
from tests.harness.processes import free_port


def test_many_workers_run_a_task_once_in_its_period(siteops):
    runs = []
    task = RecurringTask("count", timedelta(days=36500), runs.append)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: run_recurring(siteops.installation, task), range(16)))

    assert len(runs) == 1


def test_a_task_is_due_again_in_a_new_period_or_when_its_worker_died(siteops):
    def is_due(started_at, finished_at):
        with siteops.installation.writing() as ctx:
            ctx.db.merge(RecurringRun(name="purge-jobs", started_at=started_at, finished_at=finished_at))
        return "purge-jobs" in [task.name for task in due_tasks(siteops.installation)]

    hour = timedelta(hours=1)
    assert is_due(now() - hour, now() - hour)
    assert not is_due(now() + hour, now() + hour)
    with Lease(siteops.installation, "recurring", "purge-jobs") as lease:
        lease.take_now()
        assert not is_due(now() - hour, None)
    assert is_due(now(), now() - hour)


def test_a_daily_task_that_failed_is_tried_again_the_same_day(siteops, clock):
    outcomes = [lambda: 1 / 0, list]
    task = RecurringTask("flaky", timedelta(days=1), lambda _: outcomes.pop(0)())

    def run_at(minutes):
        clock(datetime(2031, 3, 5, 1, tzinfo=UTC) + timedelta(minutes=minutes))
        return (run := run_recurring(siteops.installation, task)) and run.error

    assert [run_at(each) for each in (0, 5, 31, 120)] == ["ZeroDivisionError: division by zero", None, "", None]


def test_the_operator_runs_a_task_and_sees_how_it_went(siteops):
    siteops.configure(heartbeat_url=f"{siteops.serve()}/healthz")
    siteops.cli("tasks", "run", "heartbeat")
    siteops.configure(heartbeat_url=f"http://127.0.0.1:{free_port()}/secret")

    failure = siteops.cli("tasks", "run", "heartbeat", expect=1).output

    [listed] = [
        task for task in json.loads(siteops.cli("tasks", "list", "--json").stdout) if task["name"] == "heartbeat"
    ]
    assert listed["last_run"] and listed["error"] in failure
    assert "HEARTBEAT_URL" in failure and "secret" not in failure
    assert "purge-jobs" in siteops.cli("tasks", "run", "nothing", expect=1).output


def test_a_due_task_that_waits_for_the_database_keeps_one_thread(siteops, monkeypatch):
    waiting, free = [], threading.Event()
    monkeypatch.setattr(consumer, "run_recurring", lambda _, task: (waiting.append(task.name), free.wait(60)))
    worker = consumer.Worker(siteops.installation)

    for _ in range(3):
        worker._start_due_tasks()
    free.set()
    worker.stop()

    assert waiting.count("purge-jobs") == 1

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from siteops_core.base.clock import now
from siteops_core.base.recurring import RecurringTask
from siteops_core.jobs.models import RecurringRun
from siteops_core.jobs.recurring_runs import due_tasks, run_recurring
from tests.harness.processes import free_port


def test_many_workers_run_a_task_once_in_its_period(siteops):
    runs = []
    task = RecurringTask("count", timedelta(days=36500), runs.append)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: run_recurring(siteops.installation, task), range(16)))

    assert len(runs) == 1


def test_a_task_is_due_again_in_a_new_period_or_when_its_worker_died(siteops):
    def is_due(**run):
        with siteops.installation.writing() as ctx:
            ctx.db.merge(RecurringRun(name="purge-jobs", **run))
        return "purge-jobs" in [task.name for task in due_tasks(siteops.installation)]

    hour = timedelta(hours=1)
    assert is_due(started_at=now() - hour, lease_until=None)
    assert not is_due(started_at=now() + hour, lease_until=None)
    assert not is_due(started_at=now() - hour, lease_until=now() + hour)
    assert is_due(started_at=now(), lease_until=now())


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

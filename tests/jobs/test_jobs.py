import json
import time
from datetime import timedelta
from pathlib import Path

import pytest
import requests
from sqlalchemy import update

from siteops_core.base.clock import now
from siteops_core.base.events import Subscriber
from siteops_core.base.queues import Queues
from siteops_core.jobs.claims import TaskFinished
from siteops_core.jobs.models import Job
from siteops_core.jobs.settings import JobSettings
from tests.harness.clients import eventually

ASYNC = {"async": True}
UNTIL_GO = "until test -e go; do sleep 0.05; done"


@pytest.fixture
def shop(siteops, sshd, tmp_path):
    return siteops.enrol(sshd, tmp_path)


def events(siteops, token):
    url, auth = f"{siteops.serve()}/v1/my-jobs/{token}/stream", (siteops.admin.username, siteops.admin.password)
    with requests.get(url, auth=auth, stream=True, timeout=60) as response:
        assert response.headers["Content-Type"] == "text/event-stream"
        yield from (json.loads(line[6:]) for line in response.iter_lines(1) if line.startswith(b"data: "))


def test_a_job_is_started_until_a_worker_completes_it_and_is_its_owners_alone(siteops, shop):
    member = siteops.user(account=shop.account_id)
    queued = member.run("echo done", shop.environment_id, **ASYNC)
    token = queued["token"]
    assert (queued["status"], member.get(f"/my-jobs/{token}")["status"]) == ("queued", "started")

    siteops.start_worker()

    job = member.finished(token)
    assert job["response"] == "done\n"
    assert siteops.admin.get(f"/jobs/{token}") == siteops.admin.get(f"/jobs/{job['job_id']}") == job
    for method, suffix in [("GET", ""), ("DELETE", ""), ("GET", "/stream")]:
        siteops.admin.request(method, f"/my-jobs/{token}{suffix}", expect=404)


def test_output_is_streamed_while_the_command_runs(siteops, worker, shop, tmp_path):
    token = siteops.admin.run(f"echo first; {UNTIL_GO}; echo last", shop.environment_id, **ASYNC)["token"]
    stream = events(siteops, token)

    first = next(event for event in stream if "output" in event)
    (tmp_path / "go").touch()
    *_, last = stream

    assert first == {"status": "started", "output": "first\n", "environment_id": shop.environment_id}
    assert (last["status"], last["response"], last["ok"]) == ("completed", "first\nlast\n", True)
    assert list(events(siteops, token))[-1] == last


def test_cancelling_ends_the_remote_process_and_drops_what_has_not_begun(siteops, worker, shop, tmp_path):
    running = siteops.admin.run("sleep 300 & echo $! > pid; wait", shop.environment_id, **ASYNC)["token"]
    pid = eventually(lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text().strip())
    waiting = siteops.admin.run("touch never", shop.environment_id, **ASYNC)["token"]

    for token in (waiting, running):
        assert siteops.admin.delete(f"/my-jobs/{token}")["status"] == "cancelled"

    eventually(lambda: not Path(f"/proc/{pid}/cwd").exists())
    assert siteops.admin.run("ls never", shop.environment_id)["ok"] is False
    assert list(events(siteops, running))[-1]["status"] == "cancelled"


def test_changing_work_on_one_environment_takes_turns(siteops, shop, tmp_path):
    siteops.start_worker(), siteops.start_worker()
    code = "echo in >> turns; sleep 0.1; echo out >> turns"

    tokens = [siteops.admin.run(code, shop.environment_id, **ASYNC)["token"] for _ in range(6)]

    assert all(siteops.admin.finished(token)["ok"] for token in tokens)
    assert (tmp_path / "turns").read_text() == "in\nout\n" * 6


def test_a_server_gets_no_more_than_its_share_and_delays_no_other(siteops, sshd, new_sshd, tmp_path):
    siteops.configure(tasks_per_server=2, worker_threads=3)
    crowd = [siteops.enrol(sshd, tmp_path).environment_id for _ in range(6)]
    elsewhere = siteops.enrol(new_sshd(), tmp_path)
    siteops.start_worker()

    token = siteops.admin.run(f"mktemp began.XXXXXX; {UNTIL_GO}", *crowd, **ASYNC)["token"]

    eventually(lambda: len(list(tmp_path.glob("began.*"))) >= 2)
    assert siteops.admin.run("ls began.* | wc -l", elsewhere.environment_id)["response"] == "2\n"
    (tmp_path / "go").touch()
    assert siteops.admin.finished(token)["ok"]
    assert len(list(tmp_path.glob("began.*"))) == 6


def test_a_site_on_a_named_queue_waits_for_that_queues_worker(siteops, worker, shop, sshd, tmp_path):
    remote = siteops.enrol(sshd, tmp_path, queue="europe")
    token = siteops.admin.run("true", remote.environment_id, **ASYNC)["token"]

    assert siteops.admin.run("true", shop.environment_id)["ok"]
    assert siteops.admin.get(f"/my-jobs/{token}")["status"] == "started"
    siteops.start_worker("europe")
    assert siteops.admin.finished(token)["ok"]


def test_a_job_whose_message_was_lost_is_picked_up(siteops, shop):
    token = siteops.admin.run("echo found", shop.environment_id, **ASYNC)["token"]
    queue = siteops.installation.part(Queues).get("default.command")
    while queue.waiting():
        queue.take()

    siteops.start_worker()

    assert siteops.admin.finished(token)["response"] == "found\n"


def test_at_the_ceiling_the_reply_has_the_token_and_the_job_goes_on(siteops, worker, shop, tmp_path):
    siteops.configure(wait_seconds=0.2)

    error = siteops.admin.post("/run/code", {"code": UNTIL_GO, "environments": [shop.environment_id]}, expect=504)

    (tmp_path / "go").touch()
    assert siteops.admin.finished(error["token"])["ok"]


def test_named_commands_and_bulk_tools_have_the_same_ceiling_of_five_minutes(siteops):
    site = siteops.add_site(production={"address": "shop.example.test", "username": "web"})
    siteops.configure(wait_seconds=0.01)
    tool = {"tool": "activate", "environments": [site.environment_id]}

    errors = [
        siteops.admin.command("activate", site.site_id, expect=504),
        siteops.admin.post("/sites/bulk-tools", tool, expect=504),
    ]

    assert [siteops.admin.get(f"/my-jobs/{each['token']}")["status"] for each in errors] == ["started"] * 2
    assert JobSettings().wait_seconds == 300


def test_past_the_limit_on_waiting_a_run_is_refused_and_never_starts(siteops, shop, tmp_path):
    siteops.configure(most_waiting=1)
    token = siteops.admin.run("true", shop.environment_id, **ASYNC)["token"]
    stream = events(siteops, token)
    next(stream)

    body = {"code": "touch never", "environments": [shop.environment_id]}
    assert siteops.admin.request("POST", "/run/code", body, expect=503).headers["Retry-After"]

    siteops.start_worker()
    assert list(stream)[-1]["ok"]
    assert siteops.admin.run("ls never", shop.environment_id)["ok"] is False


def test_a_worker_that_is_stopped_interrupts_what_does_not_finish(siteops, worker, shop, tmp_path):
    token = siteops.admin.run(f"touch began; {UNTIL_GO}", shop.environment_id, **ASYNC)["token"]
    eventually((tmp_path / "began").exists)

    worker.stop()

    assert siteops.admin.get(f"/my-jobs/{token}")["results"][0]["error"].startswith("Interrupted")


def test_queued_work_is_not_run_for_someone_who_has_lost_access(siteops, shop, tmp_path):
    member = siteops.user(account=shop.account_id)
    token = member.run("touch ran", shop.environment_id, **ASYNC)["token"]
    siteops.admin.delete(f"/sites/{shop.site_id}")

    siteops.start_worker()

    assert "no longer has access" in member.finished(token)["results"][0]["error"]
    assert not (tmp_path / "ran").exists()


def test_a_faulty_subscriber_does_not_keep_a_task_from_ending(siteops, worker, shop, monkeypatch):
    def faulty(ctx, event):
        ctx.db.add(Job())
        ctx.db.flush()

    monkeypatch.setitem(siteops.installation.declared._by_kind[Subscriber], faulty, Subscriber(TaskFinished, faulty))

    assert siteops.admin.run("true", shop.environment_id)["ok"]


def test_old_jobs_are_purged(siteops, worker, shop):
    old, recent = (siteops.admin.run("echo kept", shop.environment_id)["token"] for _ in range(2))
    with siteops.installation.writing() as ctx:
        ctx.db.execute(update(Job).where(Job.token == old).values(finished_at=now() - timedelta(days=31)))

    siteops.run_recurring("purge-jobs")

    siteops.admin.get(f"/my-jobs/{old}", expect=404)
    assert siteops.admin.get(f"/my-jobs/{recent}")["response"] == "kept\n"


@pytest.mark.one_database
def test_a_task_outlasts_a_database_that_is_locked_for_longer_than_its_lease(siteops, shop, tmp_path):
    siteops.configure(lease_seconds=1)
    siteops.installation.close()
    siteops.installation.database.busy_seconds = 1
    siteops.start_worker()
    token = siteops.admin.run(f"touch started; {UNTIL_GO}; echo whole", shop.environment_id, **ASYNC)["token"]
    eventually((tmp_path / "started").exists)

    with siteops.installation.writing():
        time.sleep(3)
        (tmp_path / "go").touch()

    assert siteops.admin.finished(token)["response"] == "whole\n"

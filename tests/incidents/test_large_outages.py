import threading

import pytest
from sqlalchemy import func, select

from siteops_core.base.clock import now
from siteops_core.jobs.models import Task, TaskState
from siteops_core.monitoring.uptime.models import Outage
from siteops_core.monitoring.uptime.results import OutageConfirmed
from siteops_core.sdk import SiteError
from tests.harness.clients import eventually


@pytest.mark.one_database
def test_a_command_does_not_wait_for_the_diagnoses_of_dead_servers(siteops, sshd, tmp_path, monkeypatch):
    siteops.configure(worker_threads=4)
    timed_out = threading.Event()

    def hang(_work):
        timed_out.wait(120)
        raise SiteError("The server did not answer.")

    def running():
        with siteops.installation.reading() as ctx:
            return ctx.db.scalar(select(func.count()).where(Task.state == TaskState.RUNNING))

    monkeypatch.setattr("siteops_core.incidents.diagnosing.examine", hang)
    well, dead = siteops.enrol(sshd, tmp_path), [siteops.add_site() for _ in range(5)]
    with siteops.installation.writing() as ctx:
        for site in dead:
            ctx.db.add(outage := Outage(environment_id=site.environment_id, started_at=now(), problem="No answer."))
            ctx.publish(OutageConfirmed(outage))
    siteops.start_worker()

    try:
        eventually(lambda: running() >= 3)
        assert siteops.admin.run("echo here", well.environment_id)["response"] == "here\n"
        assert running() == 3
    finally:
        timed_out.set()

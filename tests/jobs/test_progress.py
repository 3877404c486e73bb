import json
import socket

import pytest
from sqlalchemy import select

from siteops_core.jobs.models import Output
from siteops_core.jobs.progress import as_duration
from tests.harness.clients import eventually


def test_a_fleet_run_shows_its_progress_and_can_be_killed(siteops, worker, sshd, tmp_path):
    account = siteops.account()
    member, targets = siteops.user(account=account), []
    for name in ("good", "bad", "slow"):
        (tmp_path / name).mkdir()
        targets.append(siteops.enrol(sshd, tmp_path / name, slug=name, account=account).environment_id)
    siteops.admin.post("/listen-processes")
    code = "case $PWD in */bad) exit 7;; */slow) sleep 600;; esac"

    token = member.run(code, *targets, **{"async": True})["token"]

    [run] = eventually(lambda: [each for each in siteops.admin.get("/progress") if each["completed"] == 2])
    assert (run["failed"], run["total"], run["percent"], run["args"], run["running"]) == (1, 3, 66.7, code, True)
    assert run["eta"].endswith("s")
    detail = siteops.admin.get(f"/progress/{run['pid']}")
    assert sorted(each["exit_code"] for each in detail["completed_sites"]) == [0, 7]
    assert detail["pending_sites"] == ["slow.example.test (Production)"]
    [listed] = member.get("/running")
    assert (listed["process_id"], listed["status"], listed["percentage"]) == (run["pid"], "started", 66)
    assert (listed["token"], listed["target"], listed["failed"]) == (token, "3 environments", 1)
    assert siteops.user().get("/running") == []
    assert [each["token"] for each in siteops.admin.get("/running") if each["process_id"] == run["pid"]] == [None]

    def heard():
        with siteops.installation.reading() as ctx:
            return [json.loads(line) for line in "".join(ctx.db.scalars(select(Output.text))).splitlines()]

    eventually(lambda: listed | {"token": None} in heard())

    assert [siteops.admin.delete(f"/progress/{run['pid']}")["status"] for _ in range(2)] == ["killed", "cleaned"]
    assert member.finished(token)["status"] == "cancelled"
    eventually(lambda: member.get("/running")[0]["completed_at"])
    assert siteops.admin.get("/progress") == []
    siteops.admin.get("/progress/0", expect=404)


@pytest.mark.one_database
def test_a_host_that_hangs_delays_no_other(siteops, worker, sshd, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        login = {"address": "127.0.0.1", "port": silent.getsockname()[1], "username": "u", "password": "p"}
        targets = [siteops.add_site(production=login).environment_id for _ in range(40)]
        targets.append(siteops.enrol(sshd, tmp_path).environment_id)

        token = siteops.admin.run("touch reached", *targets, **{"async": True})["token"]

        eventually((tmp_path / "reached").exists)
        [run] = siteops.admin.get("/progress")
        assert run["completed"] < 40
        siteops.admin.delete(f"/my-jobs/{token}")


def test_old_listeners_give_way_to_new_ones(siteops):
    tokens = [siteops.admin.post("/listen-processes")["token"] for _ in range(5)]

    assert [siteops.admin.get(f"/my-jobs/{token}")["status"] for token in tokens] == ["cancelled"] + ["started"] * 4


@pytest.mark.parametrize(("seconds", "text"), [(0.4, "0s"), (59.7, "1m 0s"), (3725, "1h 2m")])
def test_a_duration_is_written_short(seconds, text):
    assert as_duration(seconds) == text

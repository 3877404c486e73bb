"""A fleet of real sites under the real service and worker, for the test and the benchmark of rollouts."""

import json
from collections import Counter

import requests

from tests.backups.quicksaves.sites import files_in, slim
from tests.harness.clients import eventually
from tests.updates.update_server import FATAL, stall_next_upgrade

PATIENCE = 1800


class Fleet:
    def __init__(self, processes, sshd, directory, sites):
        self.processes, self.directory, self.sites = processes, directory, {}
        settings = directory.settings | {"allow_private_hosts": "127.0.0.1", "lease_seconds": 8}
        processes.settings |= {name.upper(): value for name, value in settings.items()}
        processes.serve("--no-worker")
        self.worker = processes.start("worker")
        key = processes.api("POST", "/keys", {"title": "Lab", "key": sshd.private_key})["key_id"]
        account = processes.api("POST", "/accounts", {"name": "Agency"})["account_id"]
        login = {"environment": "Production", "address": sshd.host, "port": sshd.port, "username": sshd.username}
        for number, site in enumerate(sites):
            slim(site).add_plugin("forms")
            directory.serve_to(site)
            site.serve()
            new = {"name": f"site{number}.test", "site": f"site{number}", "provider": "ssh", "account_id": account}
            new |= {"key": key, "environments": [login | {"home_directory": str(site.path)}]}
            self.sites[processes.api("POST", "/sites", new)["site_id"]] = site
        synced = processes.api("POST", "/sites/cli", {"command": "sync-data", "post_id": list(self.sites)})
        assert synced["ok"], synced

    def roll_out(self, version, code, *, kill_in_wave=None, **fields):
        """The rollout once it has ended, and its sites in the order of the plan."""
        self.directory.release_plugin("forms", version, code, offered=False)
        new = {"type": "plugin", "slug": "forms", "version": version, "soak_seconds": 1, **fields}
        plan = self.processes.api("POST", "/rollouts", new)
        path = f"/rollouts/{plan['rollout_id']}"
        in_wave = (self.sites[each["site_id"]] for each in plan["targets"] if each["wave"] == kill_in_wave)
        stalling = next(in_wave, None)
        has_stalled = stalling and stall_next_upgrade(stalling)
        self.processes.api("POST", f"{path}/start")
        if stalling:
            eventually(has_stalled, PATIENCE)
            self.processes.kill(self.worker)
            eventually(lambda: not (stalling.path / ".maintenance").exists())
            self.worker = self.processes.start("worker")
        eventually(lambda: self.processes.api("GET", path)["status"] != "running", PATIENCE)
        return self.processes.api("GET", path), [self.sites[each["site_id"]] for each in plan["targets"]]

    def show_that_a_bad_release_touches_one_site(self, **options):
        before = {site: _state(site) for site in self.sites.values()}
        plugin = files_in(next(iter(before)).path / "wp-content/plugins/forms")
        rollout, (first, *others) = self.roll_out("2.0", FATAL, **options)
        assert _outcome(rollout) == ("halted", {"rolled_back": 1, "pending": len(others)}), json.dumps(rollout)
        assert files_in(first.path / "wp-content/plugins/forms") == plugin
        assert requests.get(first.url).status_code == 200
        assert all(_state(site) == before[site] for site in others)

    def show_that_a_good_release_reaches_all(self, **options):
        rollout, sites = self.roll_out("2.1", "header('X-Forms: 2.1');", **options)
        assert _outcome(rollout) == ("completed", {"updated": len(sites)}), json.dumps(rollout)
        answers = [requests.get(site.url) for site in sites]
        assert {(each.status_code, each.headers["X-Forms"]) for each in answers} == {(200, "2.1")}


def _outcome(rollout):
    return rollout["status"], Counter(each["status"] for each in rollout["targets"])


def _state(site):
    """Any write to a file, a folder or the options shows here."""
    times = {path: path.stat().st_ctime_ns for path in (site.path, *site.path.rglob("*"))}
    return times, site.sql("CHECKSUM TABLE wp_options")

"""A fleet of real sites under the real service and worker, for the test and the benchmark of rollouts."""

import json
from collections import Counter

import requests

from tests.backups.quicksaves.sites import files_in, slim
from tests.harness.clients import eventually
from tests.updates.update_server import FATAL, stall_next_upgrade

PATIENCE = 1800


class Fleet:
    def __init__(self, processes, sshd, directory, sites, plugins=("forms",)):
        self.processes, self.directory, self.sites = processes, directory, {}
        settings = directory.settings | {"allow_private_hosts": "127.0.0.1", "lease_seconds": 8}
        processes.settings |= {name.upper(): value for name, value in settings.items()}
        processes.serve("--no-worker")
        self.worker = processes.start("worker")
        key = processes.api("POST", "/keys", {"title": "Lab", "key": sshd.private_key})["key_id"]
        account = processes.api("POST", "/accounts", {"name": "Agency"})["account_id"]
        login = {"environment": "Production", "address": sshd.host, "port": sshd.port, "username": sshd.username}
        login["monitor_enabled"] = False  # A monitor comes at a random time, and a first visit writes options.
        for number, site in enumerate(sites):
            slim(site)
            for slug in plugins:
                site.add_plugin(slug)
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


def leave_it_to_the_schedule(processes, sshd, directory, sites, smtp, good):
    """Offer the `good` plugins and two bad ones, kill the worker in mid-update, and count what came of it."""
    bad = {"fatal": FATAL, "backstage": "if (is_admin()) { require 'missing.php'; }"}
    processes.settings |= {"SMTP_URL": smtp.url, "MAIL_FROM": "siteops@example.test"}
    processes.run_only_schedules("updates")
    fleet = Fleet(processes, sshd, directory, sites, [*good, *bad])
    for site in sites:
        (site.path / "wp-content/mu-plugins/log.php").write_text("<?php ini_set('error_log', ABSPATH . 'error_log');")
    for slug in (*good, *bad):
        directory.release_plugin(slug, "2.0", bad.get(slug, f"header('X-{slug}: 2.0');"))
    has_stalled = stall_next_upgrade(sites[-1])

    processes.run("schedule", "run", "updates")
    eventually(has_stalled, PATIENCE)
    processes.kill(fleet.worker)
    processes.start("worker")

    eventually(lambda: all(each["status"] != "running" for each in processes.api("GET", "/rollouts")), PATIENCE)
    logs = {site_id: processes.api("GET", f"/sites/{site_id}/update-logs") for site_id in fleet.sites}
    tried = Counter(each["slug"] for own in logs.values() for log in own for each in log["updates"])
    answers = [requests.get(site.url) for site in sites]
    backups = [processes.api("GET", f"/site/{site_id}/production/backups") for site_id in fleet.sites]
    return {
        "touched": {slug: tried[slug] for slug in bad},
        "reached": {slug: sum(each.headers.get(f"X-{slug}") == "2.0" for each in answers) for slug in good},
        "well": sum(each.ok and requests.get(f"{each.url}wp-admin/").ok for each in answers),
        "held": sorted(each["slug"] for each in processes.api("GET", "/update-holds")),
        "alerts": sorted(each["Subject"] for each in smtp.messages),
        "most backups of a site": max(map(len, backups)),
    }


def as_it_should_be(count, good):
    return {
        "touched": {"fatal": 1, "backstage": 1},
        "reached": dict.fromkeys(good, count),
        "well": count,
        "held": ["backstage", "fatal"],
        "alerts": ["Rollout of plugin backstage 2.0 halted", "Rollout of plugin fatal 2.0 halted"],
        "most backups of a site": 1,
    }

"""Manage plugins and a user on a fleet of real sites: `python -m benchmarks.fleet_control [SITES]`.

A third of the sites have a label. It fails unless a fatal plugin is tried on one of those and left on none, a good one
runs on them all, the others are not connected to, and one person is then removed from every site with their posts kept.
"""

import time
from base64 import b64encode
from contextlib import ExitStack

import click
import requests

from tests.backups.quicksaves.sites import slim
from tests.fleet.test_wordpress_users import add_user, authors
from tests.harness.clients import eventually
from tests.harness.processes import Processes
from tests.lab import Lab
from tests.updates.update_server import FATAL, UpdateServer, plugin_text, zipped

EMAIL = "jo@agency.test"


def enrol(processes, server, sites, name):
    key = processes.api("POST", "/keys", {"title": name, "key": server.private_key})["key_id"]
    account = processes.api("POST", "/accounts", {"name": name})["account_id"]
    login = {"environment": "Production", "address": server.host, "port": server.port, "username": server.username}
    for number, site in enumerate(sites):
        add_user(site, f"jo-{name}{number}", EMAIL, "administrator")
        site.serve()
        new = {"name": f"{name}{number}.test", "site": f"{name}{number}", "provider": "ssh", "account_id": account}
        processes.api(
            "POST", "/sites", new | {"key": key, "environments": [login | {"home_directory": str(site.path)}]}
        )
    return account


def finish(processes, path, body):
    started, token = time.perf_counter(), processes.api("POST", path, body | {"async": True})["token"]
    eventually(lambda: time.sleep(1) or processes.api("GET", f"/my-jobs/{token}")["status"] != "started", 3600)
    print(f"{path}: {time.perf_counter() - started:.0f} s")
    return processes.api("GET", f"/my-jobs/{token}")


@click.command()
@click.argument("count", default=30, type=click.IntRange(6, 200))
def main(count):
    with Lab() as lab, UpdateServer() as directory, ExitStack() as cleanup:
        folder, elsewhere = lab.new_folder("siteops"), lab.new_sshd()
        processes = Processes(f"sqlite:///{folder / 'siteops.db'}", folder, cleanup)
        settings = directory.settings | {"allow_private_hosts": "127.0.0.1", "wordpress_api_url": directory.url}
        processes.settings |= {name.upper(): value for name, value in settings.items()}
        processes.settings["SKIP_SCHEDULES"] = "sync,usage,backup,quicksaves,updates"
        processes.serve()
        sites = [slim(lab.new_wordpress()) for _ in range(count)]
        labelled, others = sites[: count // 3], sites[count // 3 :]
        account = enrol(processes, lab.sshd, labelled, "care")
        enrol(processes, elsewhere, others, "other")
        processes.api("POST", "/labels/add", {"labels": ["care"], "select": {"account_id": account}})
        log, chosen = elsewhere.log, {"select": {"labels": ["care"]}, "activate": True}

        bomb = b64encode(zipped({"bomb/bomb.php": plugin_text("bomb", "1.0", FATAL)})).decode()
        results = finish(processes, "/components/install", chosen | {"zip": bomb})["results"]
        tried = sum(not each["error"].startswith("Not run") for each in results)
        left = sum((site.path / "wp-content/plugins/bomb").exists() for site in sites)
        print(f"The fatal plugin was tried on {tried} and left on {left}.")
        directory.release_plugin("forms", "2.0", "header('X-Forms: on');")
        job = finish(processes, "/components/install", chosen | {"slug": "forms"})
        running = [site for site in sites if "X-Forms" in requests.get(site.url).headers]
        print(f"The good one runs on {len(running)}. The others were connected to: {elsewhere.log != log}.")
        assert (tried, left, job["ok"], running, elsewhere.log) == (1, 0, True, labelled, log), job

        everywhere = {"select": {"environment": "all"}}
        finish(processes, "/sites/cli", everywhere | {"command": "sync-data"})
        logins = {each["user_login"] for each in processes.api("GET", f"/wordpress-users?search={EMAIL.upper()}")}
        job = finish(processes, "/wordpress-users/remove", everywhere | {"user": EMAIL})
        kept = sum(list(authors(site).values()) == ["admin"] for site in sites)
        remaining = sum(len(site.sql(f"SELECT 1 FROM wp_users WHERE user_email = '{EMAIL}'")) for site in sites)
        print(f"Found under {len(logins)} logins. Accounts left: {remaining}. Sites that kept their post: {kept}.")
        assert (len(logins), job["ok"], remaining, kept) == (count, True, 0, count), job


if __name__ == "__main__":
    main()

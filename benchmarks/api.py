"""Usage: python -m benchmarks.api [--sites 3000] [--postgresql] [--against COMMIT]

Serves one fleet from an earlier commit and from the checkout. Each request goes to one and then to the other, on a new
connection over loopback, with Basic authentication. A shared machine's speed swings, so the figure that counts is the
median of those pairs' ratios. The targets are for 3,000 sites on SQLite, against the first release.
"""

import argparse
import base64
import http.client
import json
import random
import statistics
import tempfile
import time
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from benchmarks.earlier import side_by_side
from benchmarks.fleet import COMMON_PLUGIN, components, reading, seed
from siteops_core.app import App
from siteops_core.base.migrating import prepare
from siteops_core.wordpress.components import LISTED
from tests.harness.processes import Processes
from tests.lab import Lab

CLI_TOKEN = "the-token-of-the-benchmark"
FIRST_RELEASE = "3ebd5f4"
LEAST_PAIRS, MOST_PAIRS, SECONDS = 21, 301, 3


def requests_to_time(fleet):
    """The label, who asks, the request, and how many times as fast as the first release it should be."""
    plugin = {"plugins": [{"name": COMMON_PLUGIN}]}
    version = {"versions": [{"name": "1.2.0", "slug": COMMON_PLUGIN, "type": "plugins"}]}
    return [
        ("GET /me", fleet.admin, "GET", "/me", None, 1.7),
        ("GET /sites, administrator", fleet.admin, "GET", "/sites", None, 1.5),
        ("GET /sites, customer with 5 sites", fleet.customer, "GET", "/sites", None, 1.5),
        ("GET /sites/{id}", fleet.admin, "GET", f"/sites/{fleet.site_id}", None, 1.5),
        ("GET /environments", fleet.admin, "GET", "/environments", None, 2),
        ("POST /filters/sites, one plugin", fleet.admin, "POST", "/filters/sites", lambda: plugin, 1.5),
        (
            "POST /filters/sites, plugin and version",
            fleet.admin,
            "POST",
            "/filters/sites",
            lambda: plugin | version,
            1,
        ),
        ("GET /site-filters", fleet.admin, "GET", "/site-filters", None, 1),
        ("GET /activity-logs", fleet.admin, "GET", "/activity-logs", None, 2),
        ("GET /sites, page 2", fleet.admin, "GET", "/sites?page=2&per_page=50", None, ""),
        ("POST /cli/connect", fleet.admin, "POST", "/cli/connect", dict, 4),
        ("POST /api sync-data", None, "POST", "/api", sync_posts(fleet).__next__, 2),
    ]


def sync_posts(fleet):
    """Each differs from the last, as a day's would: in its details, and in one plugin's version."""
    chance = random.Random(2)
    lists = {name: list(components(chance, kind)) for name, kind in LISTED.items()}
    while True:
        chance.choice(lists["plugins"])["version"] = f"2.{chance.randrange(1000)}"
        data = reading(chance) | lists | {"environment_id": fleet.environment_id}
        data |= {name: json.dumps(data[name]) for name in ("plugins", "themes", "users", "details")}
        yield {"command": "sync-data", "token": CLI_TOKEN, "site_id": fleet.site_id, "data": data}


def headers_of(login):
    basic = {"Authorization": "Basic " + base64.b64encode(":".join(login).encode()).decode()} if login else {}
    return {"Content-Type": "application/json", **basic}


def timed(client, method, path, sent, headers):
    """The seconds that it took, and the size of the reply."""
    started = time.perf_counter()
    client.request(method, f"/v1{path}", sent, headers)
    response = client.getresponse()
    reply = response.read()
    assert response.status == 200, reply
    return time.perf_counter() - started, len(reply)


def median_ms(port, login, method, path, body=None, *, seconds=2):
    """On one connection, with the size of the last reply."""
    times = []
    with closing(http.client.HTTPConnection("127.0.0.1", port)) as client:
        while len(times) < 8 or (sum(times) < seconds and len(times) < 300):
            took, size = timed(client, method, path, body and json.dumps(body()).encode(), headers_of(login))
            times.append(took)
    return statistics.median(times[3:]) * 1000, size


def time_once(port, login, method, path, body):
    with closing(http.client.HTTPConnection("127.0.0.1", port)) as client:
        return timed(client, method, path, body and json.dumps(body()).encode(), headers_of(login))[0]


def pairs_of(one, other):
    """Each is the arguments of `time_once`. They take turns at going first, and the first few only warm them up."""
    pairs, warming = [], 8
    while len(pairs) < LEAST_PAIRS + warming or (sum(map(sum, pairs)) < SECONDS and len(pairs) < MOST_PAIRS):
        step = 1 if len(pairs) % 2 else -1
        pairs.append([time_once(*request) for request in (one, other)[::step]][::step])
    return pairs[warming:]


def largest_process_mb(parent):
    def family(pid):
        yield pid
        for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            yield from family(child)

    peaks = (Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0] for pid in family(parent))
    return max(map(int, peaks)) / 1024


@contextmanager
def seeded(site_count, postgresql=False):
    """A fleet with the installation that holds it, and the `Processes` that can serve it."""
    with ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        url = cleanup.enter_context(Lab()).postgres.new_database() if postgresql else f"sqlite:///{folder}/fleet.db"
        processes = Processes(url, folder, cleanup)
        processes.settings["CLI_TOKEN"] = CLI_TOKEN
        installation = App({"data_dir": processes.settings["DATA_DIR"], "database_url": url}).installation
        prepare(installation)
        fleet = seed(installation, site_count)
        processes.auth = fleet.admin
        yield fleet, installation, processes


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--sites", type=int, default=3000)
    parser.add_argument("--postgresql", action="store_true")
    parser.add_argument("--against", default=FIRST_RELEASE)
    options = parser.parse_args()
    with side_by_side(options.against, options.sites, options.postgresql) as (fleet, earlier, now):
        for each in (earlier, now):
            each.settings["CLI_TOKEN"] = CLI_TOKEN
            service = each.serve("--no-worker")
        print(f"{'Request':<42}{'earlier ms':>11}{'now ms':>9}{'ratio':>7}{'target':>8}")
        for (label, *request, target), (_, *twin, _) in zip(
            requests_to_time(fleet), requests_to_time(fleet), strict=True
        ):
            pairs = pairs_of((earlier.port, *request), (now.port, *twin))
            before, after = (statistics.median(times) * 1000 for times in zip(*pairs, strict=True))
            ratio = statistics.median(then / since for then, since in pairs)
            print(f"{label:<42}{before:>11.1f}{after:>9.1f}{ratio:>7.2f}{target:>8}", flush=True)
        print(f"Largest service process: {largest_process_mb(service.pid):.0f} MB")


if __name__ == "__main__":
    main()

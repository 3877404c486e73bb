"""Usage: python -m benchmarks.api [--sites 3000] [--postgresql]

The median time of sequential requests, with Basic authentication, to `siteops serve` over loopback. It is taken
in five rounds, since a shared machine's speed swings. The targets are for 3,000 sites on SQLite.
"""

import argparse
import base64
import http.client
import json
import random
import statistics
import tempfile
import time
import timeit
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchmarks.fleet import COMMON_PLUGIN, components, reading, seed
from siteops_core.app import App
from siteops_core.base.migrating import prepare
from siteops_core.wordpress.components import LISTED
from tests.harness.processes import Processes
from tests.lab import Lab

CLI_TOKEN = "the-token-of-the-benchmark"
ROUNDS = 5


def requests_to_time(fleet):
    """The label, who asks, the request, and the target in milliseconds at 3,000 sites."""
    plugin = {"plugins": [{"name": COMMON_PLUGIN}]}
    version = {"versions": [{"name": "1.2.0", "slug": COMMON_PLUGIN, "type": "plugins"}]}
    return [
        ("GET /me", fleet.admin, "GET", "/me", None, 38 / 15),
        ("GET /sites, administrator", fleet.admin, "GET", "/sites", None, 803 / 10),
        ("GET /sites, customer with 5 sites", fleet.customer, "GET", "/sites", None, 39 / 10),
        ("GET /sites/{id}", fleet.admin, "GET", f"/sites/{fleet.site_id}", None, 78 / 10),
        ("GET /environments", fleet.admin, "GET", "/environments", None, 76 / 4),
        ("POST /filters/sites, one plugin", fleet.admin, "POST", "/filters/sites", lambda: plugin, 414 / 30),
        (
            "POST /filters/sites, plugin and version",
            fleet.admin,
            "POST",
            "/filters/sites",
            lambda: plugin | version,
            631 / 60,
        ),
        ("GET /site-filters", fleet.admin, "GET", "/site-filters", None, 2045 / 50),
        ("GET /activity-logs", fleet.admin, "GET", "/activity-logs", None, 48 / 6),
        ("POST /cli/connect", fleet.admin, "POST", "/cli/connect", dict, 143),
        ("POST /api sync-data", None, "POST", "/api", sync_posts(fleet).__next__, 37 / 4),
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


def median_ms(port, login, method, path, body=None, *, seconds=2):
    """With the size of the last reply."""
    headers = {"Content-Type": "application/json"}
    if login:
        headers["Authorization"] = "Basic " + base64.b64encode(":".join(login).encode()).decode()
    client, times = http.client.HTTPConnection("127.0.0.1", port), []
    while len(times) < 8 or (sum(times) < seconds and len(times) < 300):
        sent = body and json.dumps(body()).encode()
        started = time.perf_counter()
        client.request(method, f"/v1{path}", sent, headers)
        response = client.getresponse()
        reply = response.read()
        times.append(time.perf_counter() - started)
        assert response.status == 200, reply
    client.close()
    return statistics.median(times[3:]) * 1000, len(reply)


def reference_ms():
    """A fixed loop, timed beside each request, shows how fast a shared machine is at that moment."""
    return statistics.median(timeit.repeat("sum(i * i for i in range(100_000))", number=1, repeat=9)) * 1000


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
    options = parser.parse_args()
    with seeded(options.sites, options.postgresql) as (fleet, installation, processes):
        installation.close()
        service = processes.serve("--no-worker")
        timed, medians, references = requests_to_time(fleet), defaultdict(list), []
        for _ in range(ROUNDS):
            for label, *request, _ in timed:
                medians[label].append(median_ms(processes.port, *request, seconds=0.5))
                references.append(reference_ms())
        print(f"{'Request':<42}{'lowest':>8}{'highest':>8}{'target':>8}{'bytes':>12}")
        for label, *_, target in timed:
            (lowest, size), (highest, _) = min(medians[label]), max(medians[label])
            print(f"{label:<42}{lowest:>8.1f}{highest:>8.1f}{target:>8.1f}{size:>12,}")
        print(f"The reference loop: {min(references):.1f} to {max(references):.1f} ms")
        print(f"Largest service process: {largest_process_mb(service.pid):.0f} MB")


if __name__ == "__main__":
    main()

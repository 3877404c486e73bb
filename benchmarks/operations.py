"""Usage: python -m benchmarks.operations [--environments 200] [--width 8] [--log-megabytes 1024] [--runs 15]

Work on sites through `siteops serve` and a real SSH server on loopback, beside plain `ssh` to the same server.
"""

import argparse
import statistics
import subprocess
import time
from contextlib import ExitStack, closing

from benchmarks.api import largest_process_mb
from tests.harness.processes import Processes
from tests.lab import Lab

LOG_LINE = b"[05-Mar-2026 14:30:00 UTC] PHP Warning: Undefined variable $total in /wp-content/themes/shop/cart.php\n"


def median_ms(action, runs):
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        action()
        times.append(time.perf_counter() - started)
    return statistics.median(times) * 1000


class Bench:
    def __init__(self, lab, cleanup, width):
        self.sshd = cleanup.enter_context(closing(lab.new_sshd(config=["MaxStartups 200"])))
        self.home, folder = lab.new_folder("home"), lab.new_folder("siteops")
        self.processes = Processes(f"sqlite:///{folder}/siteops.db", folder, cleanup)
        self.processes.settings |= {"TASKS_PER_SERVER": width, "SKIP_SCHEDULES": "sync,usage,log-archive"}
        self.service = self.processes.serve()
        self.api = self.processes.api
        self.key = self.api("POST", "/keys", {"title": "Lab", "key": self.sshd.private_key})["key_id"]
        self.account = self.api("POST", "/accounts", {"name": "Lab"})["account_id"]
        self.sites = 0
        (folder / "known_hosts").write_text(f"[{self.sshd.host}]:{self.sshd.port} {self.sshd.host_key}\n")
        options = f"-F none -n -o BatchMode=yes -o LogLevel=error -o UserKnownHostsFile={folder}/known_hosts".split()
        login = ["-i", self.sshd.private_key_file, "-p", str(self.sshd.port), "-l", self.sshd.username]
        self.ssh = ["ssh", *options, *login, self.sshd.host]

    def new_target(self):
        """Each has a password of its own, unused, so that no two share a pooled connection."""
        self.sites += 1
        login = {"address": self.sshd.host, "port": self.sshd.port, "username": self.sshd.username}
        production = {"environment": "Production", "home_directory": str(self.home), "password": f"p{self.sites}"}
        names = {"name": f"site{self.sites}.example.test", "site": f"site{self.sites}", "provider": "ssh"}
        site = names | {"account_id": self.account, "key": self.key, "environments": [login | production]}
        return {"site_id": self.api("POST", "/sites", site)["site_id"], "environment": "production"}

    def echo(self, targets):
        job = self.api("POST", "/run/code", {"code": "echo hello", "environments": targets})
        assert job["ok"] and job["response"].count("hello") == len(targets), job

    def logins(self):
        return self.sshd.log.count("Accepted publickey")


def time_echo(bench, runs):
    fresh, kept = [bench.new_target() for _ in range(runs)], bench.new_target()
    bench.echo([kept])
    plain = median_ms(lambda: subprocess.run([*bench.ssh, "echo hello"], check=True, capture_output=True), runs)
    print(f"echo through ssh: {plain:.0f} ms")
    for label, target in (("a new login", fresh.pop), ("a kept connection", lambda: kept)):
        took = median_ms(lambda target=target: bench.echo([target()]), runs)
        print(f"echo through /run/code, {label}: {took:.0f} ms, {took / plain:.2f} of ssh (target: at most 1)")


def time_fleet_run(bench, count, width):
    targets, before = [bench.new_target() for _ in range(count)], bench.logins()
    ours = median_ms(lambda: bench.echo(targets), 1)
    assert bench.logins() - before >= count, "Every environment must cost a login, as it does for ssh."
    xargs = ["xargs", "-P", str(width), "-n", "1", *bench.ssh, "echo"]
    plain = median_ms(lambda: subprocess.run(xargs, input=b"hello\n" * count, check=True, capture_output=True), 1)
    print(f"{count} environments, {width} at once, through xargs and ssh: {plain:.0f} ms")
    print(f"{count} environments through /run/code: {ours:.0f} ms, {ours / plain:.2f} of ssh (target: at most 1.25)")


def time_logs(bench, megabytes, runs):
    (bench.home / "logs").mkdir()
    route = f"/sites/{bench.new_target()['site_id']}/production/logs/fetch"
    for size in (1, megabytes):
        with (bench.home / f"logs/{size}.log").open("wb") as file:
            file.writelines(LOG_LINE * (2**20 // len(LOG_LINE)) for _ in range(size))

        def fetch(size=size):
            assert bench.api("POST", route, {"file": f"logs/{size}.log"})["content"].count("\n") == 999

        took, memory = median_ms(fetch, runs), largest_process_mb(bench.service.pid)
        print(f"Last 1,000 lines of a {size:,} MB log: {took:.0f} ms; largest process so far {memory:.0f} MB")


def time_listing_under_load(bench, runs):
    target = bench.new_target()
    [environment] = bench.api("GET", f"/sites/{target['site_id']}/environments")

    def listing():
        return median_ms(lambda: bench.api("GET", f"/environment/{environment['environment_id']}/files"), runs)

    idle = listing()
    slow = {"code": "sleep 120", "async": True, "environments": [bench.new_target() for _ in range(200)]}
    token = bench.api("POST", "/run/code", slow)["token"]
    print(f"A file listing: {idle:.0f} ms when idle, {listing():.0f} ms with 200 slow tasks queued")
    bench.api("DELETE", f"/my-jobs/{token}")


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    for name, usual in {"environments": 200, "width": 8, "log-megabytes": 1024, "runs": 15}.items():
        parser.add_argument(f"--{name}", type=int, default=usual)
    options = parser.parse_args()
    with Lab() as lab, ExitStack() as cleanup:
        bench = Bench(lab, cleanup, options.width)
        time_logs(bench, options.log_megabytes, options.runs)
        time_echo(bench, options.runs)
        time_fleet_run(bench, options.environments, options.width)
        time_listing_under_load(bench, options.runs)


if __name__ == "__main__":
    main()

"""Usage: python -m benchmarks.idle [--seconds 30]

What an idle `siteops serve` costs and how soon a command starts, beside huey's own consumer with as many threads.
"""

import argparse
import os
import sqlite3
import statistics
import tempfile
import threading
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from huey import SqliteHuey

from tests.harness.processes import Processes
from tests.lab import Lab


def cpu_seconds(group):
    """Of all threads of all processes in the group."""
    total = 0
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            fields = stat.read_text().rpartition(")")[2].split()
            total += (int(fields[11]) + int(fields[12])) * (int(fields[2]) == group)
    return total / os.sysconf("SC_CLK_TCK")


def ours(folder, seconds):
    with Lab() as lab, ExitStack() as cleanup:
        processes = Processes(f"sqlite:///{folder}/own.db", folder, cleanup)
        del processes.settings["WEB_PROCESSES"]
        group = processes.serve().pid
        time.sleep(10)
        before = cpu_seconds(group)
        time.sleep(seconds)
        idle = (cpu_seconds(group) - before) / seconds
        site = processes.enrol(lab.sshd, lab.new_wordpress().path)
        for _ in range(30):
            processes.api("POST", "/run/code", {"code": "true", "environments": [site["environment_id"]]})
            time.sleep(0.33)
        with closing(sqlite3.connect(folder / "own.db")) as db:
            waits = "SELECT (julianday(started_at) - julianday(queued_at)) * 86400 FROM tasks WHERE lane = 'command'"
            return idle, statistics.median(wait for [wait] in db.execute(waits))


def hueys(folder, seconds):
    """One lane only, set to poll as often as a start within 20 ms needs."""
    huey, waits = SqliteHuey(filename=folder / "huey.db", results=False), []
    task = huey.task()(lambda sent: waits.append(time.time() - sent))
    consumer = huey.create_consumer(workers=32, periodic=False, initial_delay=0.02, max_delay=0.02)
    threads = [threading.Thread(target=each.run, daemon=True) for _, each in consumer.worker_threads]
    for thread in threads:
        thread.start()
    before = time.process_time()
    time.sleep(seconds)
    idle = (time.process_time() - before) / seconds
    for _ in range(30):
        task(time.time())
        time.sleep(0.1)
    consumer.stop_flag.set()
    return idle, statistics.median(waits)


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--seconds", type=int, default=30)
    seconds = parser.parse_args().seconds
    for name, measure in (("siteops serve", ours), ("huey's consumer alone", hueys)):
        with tempfile.TemporaryDirectory() as folder:
            idle, wait = measure(Path(folder), seconds)
        print(f"{name}: {idle:.1%} of a core when idle; a task starts after {wait * 1000:.0f} ms (median of 30)")


if __name__ == "__main__":
    main()

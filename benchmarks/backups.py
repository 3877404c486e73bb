"""Usage: python -m benchmarks.backups [--upload-megabytes 2000] [--database-megabytes 500]

Back up, destroy and restore a lab site through a real worker and SSH on loopback. Beside it, restic and MariaDB's own
programs do the same on the site's disk, with no SSH, no undo point and no checks. It needs five times the site's size
in disk space.
"""

import argparse
import hashlib
import os
import random
import shutil
import subprocess
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from tests.harness.processes import Processes
from tests.lab import Lab

MEAN_UPLOAD_BYTES = 250_000
ROWS_PER_MEGABYTE = 500
TARGET_MB = 300


def build_site(lab, upload_megabytes, database_megabytes):
    """Uploads do not compress, as photos do not. Rows hold 2,000 hexadecimal digits."""
    site, chance, left = lab.new_wordpress(), random.Random(0), upload_megabytes * 10**6
    while left > 0:
        file = site.path / f"wp-content/uploads/{chance.randrange(100)}/{left}.jpg"
        file.parent.mkdir(parents=True, exist_ok=True)
        left -= file.write_bytes(chance.randbytes(1 + int(chance.expovariate(1 / MEAN_UPLOAD_BYTES))))
    rows = f"SELECT seq, 'data', HEX(RANDOM_BYTES(1000)) FROM seq_1_to_{database_megabytes * ROWS_PER_MEGABYTE}"
    site.sql(f"INSERT wp_postmeta (post_id, meta_key, meta_value) {rows}")
    return site


def fingerprint(site):
    files = sorted(path for path in site.path.rglob("*") if path.is_file())
    hashes = [(path, hashlib.sha256(path.read_bytes()).digest()) for path in files]
    return hashes, site.sql("CHECKSUM TABLE wp_postmeta, wp_posts, wp_users")


def destroy(site):
    shutil.rmtree(site.path / "wp-content/uploads")
    site.sql("DROP TABLE wp_postmeta")


def family_of(pid):
    yield pid
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        for child in children.read_text().split():
            yield from family_of(child)


def resident_mb(pid):
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


@contextmanager
def measured(label, pid):
    """Memory is resident memory, looked at 20 times a second."""
    done, peaks = threading.Event(), {"alone": 0, "all": 0}

    def watch():
        while not done.wait(0.05):
            with suppress(OSError):
                sizes = [resident_mb(each) for each in family_of(pid) if is_own_program(each, pid)]
                peaks.update(alone=max(peaks["alone"], sizes[0]), all=max(peaks["all"], sum(sizes)))

    watcher, began = threading.Thread(target=watch, daemon=True), time.perf_counter()
    watcher.start()
    yield
    took = time.perf_counter() - began
    done.set()
    watcher.join()
    print(f"{label}: {took:.1f} s; {peaks['alone']:.0f} MB alone, {peaks['all']:.0f} MB with its programs", flush=True)


def is_own_program(pid, parent):
    """Until it has started its program, a child shows the memory of its parent."""
    return pid == parent or Path(f"/proc/{pid}/cmdline").read_bytes() != Path(f"/proc/{parent}/cmdline").read_bytes()


def time_siteops(lab, site, cleanup):
    folder = lab.new_folder("siteops")
    processes = Processes(f"sqlite:///{folder}/siteops.db", folder, cleanup)
    processes.settings |= {"SKIP_SCHEDULES": "backup,restore-drill,capture,quicksaves,updates,sync,usage,log-archive"}
    processes.serve("--no-worker")
    worker = processes.start("worker")
    site_id = processes.enrol(lab.sshd, site.path)["site_id"]

    def run(label, route, body):
        with measured(f"SiteOps worker, {label}", worker.pid):
            job = processes.finished(processes.api("POST", route, body | {"async": True})["token"], 3600)
        assert job["ok"], job

    print(f"SiteOps worker, before any backup: {resident_mb(worker.pid):.0f} MB")
    for label in ("first backup", "second backup"):
        run(label, "/sites/cli", {"post_id": site_id, "command": "backup"})
    second, first = processes.api("GET", f"/site/{site_id}/production/backups")
    moved = [each["summary"]["file_bytes_transferred"] for each in (first, second)]
    print(f"File bytes moved: {moved[0]:,}, then {moved[1]:,}, which is {moved[1] / moved[0]:.2%} (target: under 2%)")
    print(f"The dump has {first['summary']['database_bytes']:,} bytes, and is moved whole each time.")
    before = fingerprint(site)
    destroy(site)
    run("restore", f"/sites/{site_id}/production/backups/{second['id']}/restore", {})
    assert fingerprint(site) == before
    print(f"The restored site is identical. Target for the worker: under {TARGET_MB} MB.")
    processes.kill(worker)
    shutil.rmtree(folder / "own-data/backups")


def time_plain_restic(lab, site):
    folder = lab.new_folder("restic")
    own = {"RESTIC_REPOSITORY": "repository", "RESTIC_PASSWORD": "benchmark", "RESTIC_CACHE_DIR": "cache"}
    database = f"--no-defaults --socket={lab.mariadb.socket} --user=root {site.database.name}"
    backup = f"mariadb-dump {database} --single-transaction >dump.sql; restic -q backup dump.sql {site.path}"

    def run(label, script):
        process = subprocess.Popen(["sh", "-ec", script], cwd=folder, env=os.environ | own, stdout=subprocess.DEVNULL)
        with measured(f"Plain restic in a shell, {label}", process.pid):
            assert process.wait() == 0

    run("first backup", f"restic -q init; {backup}")
    run("second backup", backup)
    destroy(site)
    run("restore", f"restic -q restore latest --target restored; mariadb {database} <restored/dump.sql")


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--upload-megabytes", type=int, default=2000)
    parser.add_argument("--database-megabytes", type=int, default=500)
    options = parser.parse_args()
    with Lab() as lab, ExitStack() as cleanup:
        site = build_site(lab, options.upload_megabytes, options.database_megabytes)
        time_siteops(lab, site, cleanup)
        time_plain_restic(lab, site)


if __name__ == "__main__":
    main()

"""Usage: python -m benchmarks.fleet_backups [--against CHECKOUT]

What a site of 24,000 files costs the worker: CPU seconds with its programs, memory, and what stays on its disk. With
--against, a checkout of another release does the same first. Then the site grows by 1.2 GB, for the memory.
"""

import argparse
import os
import random
import sys
import time
from contextlib import ExitStack
from pathlib import Path

from benchmarks.backups import measured
from tests.harness.processes import Processes
from tests.lab import Lab

FILES = 24_000
MEAN_BYTES = 14_000


def files_in(*folders):
    return [path for folder in folders for path in folder.rglob("*") if path.is_file()]


def megabytes(*folders):
    return sum(path.stat().st_size for path in files_in(*folders)) / 1e6


def build_site(lab):
    """Its plugins are pieces of WordPress's own code, each with a first line of its own."""
    site, chance = lab.new_wordpress(), random.Random(0)
    code = b"".join(path.read_bytes() for path in sorted(site.path.glob("wp-includes/*.php")))
    for number in range(FILES - len(files_in(site.path))):
        file = (
            site.path / f"wp-content/plugins/plugin-{number // 800}/part-{number // 80}/src-{number // 8}/{number}.php"
        )
        file.parent.mkdir(parents=True, exist_ok=True)
        start = chance.randrange(len(code))
        file.write_bytes(b"<?php // %d\n%b" % (number, code[start : start + int(chance.expovariate(1 / MEAN_BYTES))]))
    time.sleep(2)  # A file that was written just now is hashed again by the next backup.
    return site


def cpu_seconds(pid):
    """With those of the programs that it has waited for."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


class Release:
    def __init__(self, name, checkout, lab, site, cleanup):
        self.name, folder = name, lab.new_folder("siteops")
        command = ("env", f"PYTHONPATH={checkout}", sys.executable, "-m", "siteops_core")
        self.processes = processes = Processes(f"sqlite:///{folder}/siteops.db", folder, cleanup, command)
        self.data, self.repositories = processes.settings["DATA_DIR"], folder / "repositories"
        processes.settings["SKIP_SCHEDULES"] = "backup,restore-drill,capture,quicksaves,updates,sync,usage,log-archive"
        processes.settings["BACKUP_LOCATION"] = self.repositories
        processes.serve("--no-worker")
        self.worker = processes.start("worker")
        self.site_id = processes.enrol(lab.sshd, site.path)["site_id"]

    def run(self, label, route, body):
        before = cpu_seconds(self.worker.pid)
        with measured(f"{self.name}, {label}", self.worker.pid):
            job = self.processes.finished(self.processes.api("POST", route, body | {"async": True})["token"], 3600)
        assert job["ok"], job
        print(f"    {(took := cpu_seconds(self.worker.pid) - before):.2f} CPU seconds", flush=True)
        return took

    def command(self, label, command):
        return self.run(label, "/sites/cli", {"post_id": self.site_id, "command": command})

    def measure(self):
        took = {"first backup": self.command("first backup", "backup")}
        took["first quicksave"] = self.command("first quicksave", "quick_backup")
        stored = megabytes(*self.repositories.glob("shop*"))
        took["unchanged"] = sum(self.command(f"unchanged {each}", each) for each in ("backup", "quick_backup"))
        history = megabytes(*self.data.glob("quicksaves/*.git"))
        added = megabytes(*self.repositories.glob("shop*")) - stored
        print(f"The repository has {stored:.0f} MB, and the unchanged backup added {added:.2f}.")
        print(f"The worker keeps {history:.0f} MB of quicksaves and {megabytes(self.data) - history:.1f} MB else.")
        return took


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--against", type=Path)
    options = parser.parse_args()
    with Lab() as lab:
        site, before = build_site(lab), {}
        print(f"The site has {len(files_in(site.path)):,} files, of {megabytes(site.path):.0f} MB.")
        if options.against:
            with ExitStack() as cleanup:
                before = Release("The other release", options.against, lab, site, cleanup).measure()
        with ExitStack() as cleanup:
            this = Release("This release", Path(__file__).parents[1], lab, site, cleanup)
            for what, took in this.measure().items():
                print(
                    f"{what}: {took:.1f} CPU seconds"
                    + (f", {took / before[what]:.0%} of the other's" if before else "")
                )
            this.run("drill", f"/sites/{this.site_id}/production/restore-drill", {})
            (uploads := site.path / "wp-content/uploads").mkdir(exist_ok=True)
            for number in range(12):
                (uploads / f"{number}.mp4").write_bytes(os.urandom(100_000_000))
            time.sleep(2)
            this.command("backup of 1.2 GB more", "backup")
            this.command("unchanged backup of that", "backup")


if __name__ == "__main__":
    main()

"""Usage: python -m benchmarks.site_import [--rows 30000]

Import a tenth of that many rows, and then all, with the real command into SQLite. Each row is a site with an account of
its own. If the time is linear in the size, the time per row stays level.
"""

import argparse
import resource
import tempfile
from contextlib import ExitStack
from pathlib import Path

from tests.harness.processes import Processes


def cpu_seconds(processes, *arguments):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    processes.run(*arguments)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--rows", type=int, default=30_000)
    most = parser.parse_args().rows
    for rows in (most // 10, most):
        with tempfile.TemporaryDirectory() as name, ExitStack() as cleanup:
            processes = Processes(f"sqlite:///{name}/siteops.db", Path(name), cleanup)
            lines = (
                f"site{number}.example.test,host{number % 300}.example.test,web{number},secret"
                for number in range(rows)
            )
            (file := Path(name, "sites.csv")).write_text("\n".join(["name,address,username,password", *lines]))
            processes.run("init")
            start, whole = (
                cpu_seconds(processes, "tasks", "list"),
                cpu_seconds(processes, "site", "import", file, "--no-check"),
            )
            print(
                f"{rows:,} rows: {whole:.1f} CPU seconds, {(whole - start) / rows * 1e3:.2f} ms a row after the start"
            )


if __name__ == "__main__":
    main()

"""Usage: python -m benchmarks.starting [--against COMMIT]

How long commands take, in CPU seconds, on a fleet of 30 sites. They run in turn, and each figure is a median.
"""

import argparse
import os
import resource
import statistics
import subprocess
import sys

from benchmarks.api import FIRST_RELEASE
from benchmarks.earlier import side_by_side

ROUNDS = 5


def cpu_seconds(command, environment):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(command, env=environment, cwd="/", check=True, capture_output=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--against", default=FIRST_RELEASE)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with side_by_side(parser.parse_args().against, 30) as (fleet, earlier, now):
        now.serve("--no-worker")
        login = dict(
            zip(("SITEOPS_URL", "SITEOPS_USERNAME", "SITEOPS_PASSWORD"), (now.root, *fleet.admin), strict=True)
        )
        commands = {
            "importing click, rich and requests": (
                [sys.executable, "-c", "import click, rich.console, requests"],
                None,
            ),
            "--help": ([*now.command, "--help"], None),
            "site list, remote": ([*now.command, "site", "list"], os.environ | login),
            "site list, local": ([*now.command, "site", "list"], now.environment),
            "tasks list, local": ([*now.command, "tasks", "list"], now.environment),
            "tasks list, local, at the earlier commit": ([*earlier.command, "tasks", "list"], earlier.environment),
        }
        rounds = [{label: cpu_seconds(*command) for label, command in commands.items()} for _ in range(ROUNDS + 1)]
    for label in commands:
        print(f"{label:<44}{statistics.median(each[label] for each in rounds[1:]):>6.2f}")


if __name__ == "__main__":
    main()

"""Usage: python -m benchmarks.scheduler [--sites 30000] [--postgresql]

What the scheduler's minute costs, with all of the product's schedules. No worker runs, so no site is contacted.
"""

import argparse
import time

from benchmarks.api import seeded
from siteops_core.jobs.scheduling.schedules import Schedule
from siteops_core.jobs.scheduling.turns import start_scheduled_work


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--sites", type=int, default=30_000)
    parser.add_argument("--postgresql", action="store_true")
    options = parser.parse_args()
    with seeded(options.sites, options.postgresql) as (_, installation, _):
        print(f"{options.sites:,} sites, {len(installation.declared.all(Schedule))} schedules")
        for label in ("The first minute, which gives every environment its turns", "The second", "The third"):
            started = time.perf_counter()
            start_scheduled_work(installation)
            print(f"{label}: {(time.perf_counter() - started) * 1000:.0f} ms")
        installation.close()


if __name__ == "__main__":
    main()

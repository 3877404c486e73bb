"""Roll a bad release and then a good one out to a fleet of lab sites: `python -m benchmarks.rollouts [SITES] [--kill]`.

The service and the worker are real processes. The sites have no scripts, styles or images, and no screenshots are
taken. Each site's time includes its first backup and its first quicksave. With `--kill` the worker is killed in the
middle of each rollout, and the times include waiting for its lease.
"""

import time
from contextlib import ExitStack

import click

from tests.harness.processes import Processes
from tests.lab import Lab
from tests.updates.rollouts.fleets import Fleet
from tests.updates.update_server import UpdateServer


@click.command()
@click.argument("sites", default=20, type=click.IntRange(3, 200))
@click.option("--kill", is_flag=True)
def main(sites, kill):
    with Lab() as lab, UpdateServer() as directory, ExitStack() as cleanup:
        folder = lab.new_folder("siteops")
        processes = Processes(f"sqlite:///{folder / 'siteops.db'}", folder, cleanup)
        fleet = Fleet(processes, lab.sshd, directory, [lab.new_wordpress() for _ in range(sites)])
        for said, show, wave in (
            (f"a bad release touched 1 of {sites} sites", fleet.show_that_a_bad_release_touches_one_site, 1),
            (f"a good release reached all {sites}", fleet.show_that_a_good_release_reaches_all, 3),
        ):
            started = time.perf_counter()
            show(kill_in_wave=wave if kill else None)
            print(f"{said}: {time.perf_counter() - started:.0f} s", flush=True)


if __name__ == "__main__":
    main()

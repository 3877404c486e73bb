"""Leave five releases, two of them bad, to the schedule: `python -m benchmarks.autopilot [SITES]`.

The service and the worker are real processes, and the worker is killed in the middle of an update. It fails unless
each bad release touched one site, the good ones reached all, and the operator got two alerts.
"""

import time
from contextlib import ExitStack, closing

import click

from tests.harness.processes import Processes
from tests.lab import Lab
from tests.lab.smtp import SmtpSink
from tests.updates.rollouts.fleets import as_it_should_be, leave_it_to_the_schedule
from tests.updates.update_server import UpdateServer

GOOD = ("forms", "gallery", "maps")


@click.command()
@click.argument("sites", default=20, type=click.IntRange(2, 200))
def main(sites):
    with Lab() as lab, UpdateServer() as directory, closing(SmtpSink()) as smtp, ExitStack() as cleanup:
        folder, started = lab.new_folder("siteops"), time.perf_counter()
        processes = Processes(f"sqlite:///{folder / 'siteops.db'}", folder, cleanup)
        fleet = [lab.new_wordpress() for _ in range(sites)]
        seen = leave_it_to_the_schedule(processes, lab.sshd, directory, fleet, smtp, GOOD)
        for name, value in seen.items():
            print(f"{name}: {value}")
        print(f"{time.perf_counter() - started:.0f} s")
        assert seen == as_it_should_be(sites, GOOD), processes.api("GET", "/rollouts")


if __name__ == "__main__":
    main()

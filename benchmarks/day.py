"""Usage: python -m benchmarks.day [--environments 1000] [--postgresql] [--workers 1] [--slower 1]

One day of a fleet with default settings and every default schedule, on a simulated clock. Each host has 20
environments, a tenth of the hosts are dead, and uptime is watched everywhere. The workers were off for the three hours
before, so the day begins with a backlog. Three plugins have a release. Someone backs a site up every ten minutes, and
syncs one every 30 seconds while the dead hosts are being diagnosed. The run fails if work on a live host is late, or if
a table that grew has no bound.

Real: the scheduler, the queues, leases, locks, the workers' slots, the database, `POST /api` over loopback, rollouts,
alerts, mail into the data folder, and all recurring work, retention included. On a dead host the whole operation is
real down to the socket, which times out after the product's own timeout.

Modelled, in `day_sites.py`: what a live site answers and how long it takes, so SSH, restic, git and Chromium never run.
Their CPU, memory and disk are not in the figures. `--slower` multiplies the times.

Sampled, in `day_clock.py`: uptime checks run for the first ten minutes, and polling that starts no work runs every half
hour. The scheduler's search for new environments, and the look for alerts after a sync, run one time in ten. Their CPU
time is scaled to their real frequency. The clock stands still while code computes, so a wait is one for a slot or a
lock, never for a core. The workers and the service are threads of one process.
"""

import argparse
import json
import os
import random
import resource
import statistics
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from contextlib import ExitStack, redirect_stderr, suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from unittest.mock import patch
from wsgiref.simple_server import make_server

from sqlalchemy import func, select, text

from benchmarks.day_clock import UPTIME_SECONDS, Simulation
from benchmarks.day_sites import Sites, add_backup, forbid_connections_except
from benchmarks.fleet import seed
from siteops_core.app import App
from siteops_core.base import deferring
from siteops_core.base.logs import configure_logs
from siteops_core.base.mail.transport import delete_old_mail_files
from siteops_core.base.migrating import prepare
from siteops_core.base.recurring import RecurringTask
from siteops_core.base.stored_values import generate_missing_secrets, store_value
from siteops_core.base.tables import Record
from siteops_core.jobs.models import Job, RecurringRun, Task, TaskState
from siteops_core.jobs.scheduling.models import Turn
from siteops_core.jobs.scheduling.overdue import is_overdue
from siteops_core.jobs.scheduling.turns import start_scheduled_work
from siteops_core.sites.models import Environment
from siteops_core.worker.running import RunningTask
from tests.harness.clients import Client
from tests.harness.installations import _QuietHandler, _Server
from tests.lab import Lab

HOUR, DAY = 3600, 86_400
STOPPED_FOR = 3 * HOUR
PER_HOST = 20
IS_LIVE = Environment.address.startswith("live")
BOUNDS = {
    name: why
    for why, names in {
        "A few for each environment.": "schedule_turns uptime_monitors update_surveys malware_states log_bookmarks "
        "known_page_code wordpress_users checksum_verdicts update_offers installs",
        "Each environment's newest stays.": "captures files/captures/ session_snapshots restore_drills",
        "The environment's next one applies the retention.": "backups quicksaves",
        "What is still going on stays.": "alerts outages incidents jobs tasks task_output leases held_locks rollouts "
        "rollout_targets update_logs updates",
        "One for each name.": "recurring_runs stored_values worker_disks processes/",
        "People read it, so it is kept for good.": "activity process_logs process_log_sites",
    }.items()
    for name in names.split()
}


def place_on_hosts(installation):
    """Returns the live sites. Every environment has been backed up before."""
    with installation.writing() as ctx:
        generate_missing_secrets(ctx)
        environments = ctx.db.scalars(select(Environment).order_by(Environment.site_id)).all()
        hosts = max(10, len(environments) // PER_HOST)
        for number, each in enumerate(environments):
            host = number * hosts // len(environments)
            each.address = f"{'dead' if host % 10 == 5 else 'live'}{host}.example.test"
            each.home_url, each.monitor_enabled = f"https://{each.address}/{number}", True
            add_backup(ctx, each)
        return [each.site_id for each in environments if each.is_production and each.address.startswith("live")]


def serve(simulation, app, cleanup):
    wsgi = app.wsgi()
    server = make_server(
        "127.0.0.1", 0, lambda *call: simulation.measured("the service", lambda: wsgi(*call)), _Server, _QuietHandler
    )
    threading.Thread(target=server.serve_forever, daemon=True).start()
    cleanup.callback(server.shutdown)
    forbid_connections_except(server.server_port)
    with app.installation.writing() as ctx:
        store_value(ctx, "listen_url", f"http://127.0.0.1:{server.server_port}")
    return wsgi


def name_the_work(simulation, cleanup):
    for owner, name_of in (
        (RunningTask, lambda running: running.work.task.job.operation),
        (deferring.Deferred, lambda deferred: f"deferred {deferred.name}"),
    ):

        def run(self, *arguments, really=owner.run, name_of=name_of):
            simulation.count_as(name_of(self))
            really(self, *arguments)

        cleanup.enter_context(patch.object(owner, "run", run))


def sizes(installation):
    """The rows of each table, the files of each folder, and the bytes of the database."""
    folder = installation.settings.data_dir
    with installation.reading() as ctx:
        tables = Record.metadata.tables
        counts = Counter({name: ctx.db.scalar(select(func.count()).select_from(tables[name])) for name in tables})
        pages = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        size = ctx.db.scalar(
            text(pages if installation.database.is_sqlite else "SELECT pg_database_size(current_database())")
        )
    for each in filter(Path.is_file, folder.rglob("*")):
        if folders := each.relative_to(folder).parts[:-1]:
            counts["/".join(folders[: 1 + (folders[0] == "files")]) + "/"] += 1
    return counts, size


def report_waits(ctx, began):
    """Returns what is wrong."""
    waits, outcomes, held = defaultdict(list), Counter(), Counter()
    rows = select(Task, Job, IS_LIVE).join(Job).join(Environment, Environment.environment_id == Task.environment_id)
    for task, job, is_live in ctx.db.execute(rows):
        who = "people's" if job.user_id else "diagnoses" if job.operation == "diagnose" else "scheduled"
        now = began + timedelta(days=1)
        wait = ((task.started_at or now) - max(job.created_at, began)).total_seconds()
        waits[who].append((wait, job.operation))
        if who == "scheduled" and job.created_at > began + timedelta(hours=3):
            waits["scheduled, after the first three hours"].append((wait, job.operation))
        if task.state is TaskState.DONE and task.started_at:
            held[bool(is_live)] += (task.finished_at - task.started_at).total_seconds()
            outcomes[job.operation, bool(is_live), task.ok, task.error if is_live else ""] += 1
    print(f"Tasks held slots for {held[True] / HOUR:.1f} hours on live hosts, {held[False] / HOUR:.1f} on dead ones")
    for who, all_of in sorted(waits.items()):
        middle, (longest, name) = statistics.median(wait for wait, _ in all_of), max(all_of)
        print(f"Waits of {len(all_of):,} tasks, {who}: median {middle:.0f} s, longest {longest:.0f} s ({name})")
    late = dict(ctx.db.execute(select(IS_LIVE, func.count()).join(Turn).where(is_overdue(ctx)).group_by(IS_LIVE)).all())
    print(f"Overdue: {late.get(True, 0)} on live hosts, and {late.get(False, 0)} on dead ones")
    owed = select(func.count()).select_from(Turn).join(Environment).where(IS_LIVE)
    faults = [
        f"{count} of {name} failed: {why}" for (name, live, ok, why), count in outcomes.items() if live and not ok
    ]
    if behind := ctx.db.scalar(owed.where(Turn.owed_since < began + timedelta(hours=21))):
        faults.append(f"{behind} turns on live hosts are over three hours late")
    return faults + [f"{each.name}: {each.error}" for each in ctx.db.scalars(select(RecurringRun)) if each.error]


def report_growth(simulation, installation, before, size_before):
    """The clock then jumps seven years, and the retention runs."""
    after, size = sizes(installation)
    simulation.seconds += 7 * 366 * DAY
    for task in installation.declared.all(RecurringTask):
        if task.name.startswith(("purge-", "prune-", "delete-")):
            task.run(installation)
    delete_old_mail_files(installation)
    left = sizes(installation)[0] - before
    print(f"The database grew from {size_before / 1e6:.1f} MB to {size / 1e6:.1f} MB. New rows and files:")
    for name, count in (after - before).most_common():
        print(f"  {name}: {count:,}, and {left[name]:,} after seven years. {BOUNDS.get(name, '') * bool(left[name])}")
    return [f"{name} has no bound" for name in (after - before) & left if name not in BOUNDS]


def report_cpu(simulation, spent):
    whole = spent + sum(simulation.left_out.values())
    print(f"CPU: {spent:.0f} s in this run. With the samples scaled, {whole:.0f} s, or {whole / DAY:.1%} of a core:")
    for name, seconds in simulation.cpu.most_common(24):
        print(f"  {name}: {seconds:.0f} s in {simulation.calls[name]:,.0f} runs")
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")


def postgresql_cpu(installation):
    """Of the lab's server and all of its processes, those that have ended too."""

    def fields(pid):
        with suppress(OSError):
            return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        return []

    with installation.reading() as ctx:
        server = fields(ctx.db.scalar(select(func.pg_backend_pid())))[1]
    family = [server, *Path(f"/proc/{server}/task/{server}/children").read_text().split()]
    return sum(int(ticks) for pid in family for ticks in fields(pid)[11:15]) / os.sysconf("SC_CLK_TCK")


def report_log(log):
    lines = log.read_text().splitlines()
    print(f"The log: {len(lines):,} lines, {log.stat().st_size / 1e6:.1f} MB")
    errors = [each for each in lines if '"level": "error"' in each or not each.startswith("{")]
    kinds = Counter(json.loads(each).get("exception", each)[-700:] if each[0] == "{" else each for each in errors)
    return [f"{count} in the log: {error}" for error, count in kinds.most_common(8)]


def live_a_day(options, folder, cleanup):
    url = cleanup.enter_context(Lab()).postgres.new_database() if options.postgresql else ""
    settings = {"data_dir": folder / "data", "database_url": url, "offline": True}
    midnight = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    simulation = Simulation(midnight, DAY, cleanup)
    simulation.seconds = -STOPPED_FOR
    app = App(settings)
    prepare(installation := app.installation)
    fleet = seed(installation, round(options.environments / 1.5))
    live_sites = place_on_hosts(installation)
    Sites(simulation, installation, options.slower, cleanup)
    name_the_work(simulation, cleanup)
    admin = Client(serve(simulation, app, cleanup), username=fleet.admin[0], password=fleet.admin[1])
    start_scheduled_work(installation)
    before, chance = sizes(installation), random.Random(3)

    simulation.seconds = 0
    for worker in [installation] + [App(settings).installation for _ in range(options.workers - 1)]:
        simulation.start_worker(worker)

    def ask_for(command):
        admin.command(command, chance.choice(live_sites), environment="production", background=True)

    simulation.every(30, partial(ask_for, "sync-data"), until=UPTIME_SECONDS)
    simulation.at(90, lambda: simulation.every(600, partial(ask_for, "backup")))
    began = time.process_time()
    for hour in range(1, 25):
        simulation.run_until(hour * HOUR)
        print(f"{hour:02}:00 after {time.process_time() - began:.0f} CPU seconds", file=sys.__stderr__)
    report_cpu(simulation, time.process_time() - began)
    if options.postgresql:
        print(f"PostgreSQL's own CPU, with nothing scaled: {postgresql_cpu(installation):.0f} s")
    with installation.reading() as ctx:
        faults = report_waits(ctx, midnight)
    return faults + report_growth(simulation, installation, *before)


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--environments", type=int, default=1000)
    parser.add_argument("--postgresql", action="store_true")
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--slower", type=float, default=1)
    options = parser.parse_args()
    with ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        with (log := folder / "log").open("w") as file, redirect_stderr(file):
            configure_logs("info")
            faults = live_a_day(options, folder, cleanup)
        faults += report_log(log)
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()

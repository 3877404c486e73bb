"""Usage: python -m benchmarks.growth [--sites 3000] [--postgresql]

Serves the fleet of `benchmarks.fleet` and one ten times as large. Each request goes to one and then to the other, as in
`benchmarks.api`. Every site also has an open alert and every account a plan, and the fleets have the users of
`benchmarks.selecting` and the offers of `benchmarks.pending_updates`.
"""

import statistics
from contextlib import ExitStack

import click
from sqlalchemy import insert, select, update

from benchmarks.api import largest_process_mb, pairs_of, requests_to_time, seeded
from benchmarks.fleet import COMMON_PLUGIN
from benchmarks.pending_updates import offer_updates
from benchmarks.selecting import add_labels_and_users
from siteops_core.organization.accounts.models import Account
from siteops_core.organization.alerts.models import Alert, Urgency
from siteops_core.sites.models import Environment, Site

PAGED = (
    *("/environments?", "/accounts?", "/subscriptions?", "/alerts?", "/uptime?", "/wordpress-users?", "/updates?"),
    *(f"/component-sites?slug={COMMON_PLUGIN}&", "/checksum-failures?status=unknown&"),
    f"/security-threats/affected-sites?slug={COMMON_PLUGIN}&version=1.2.0&",
)


def add_alerts_and_plans(installation):
    with installation.writing() as ctx:
        shared = {"kind": "site_down", "summary": "It is down.", "evidence": [], "links": {}, "group": "", "marks": []}
        alerts = [
            shared | {"key": name, "name": name, "site_id": site_id, "severity": list(Urgency)[site_id % 4]}
            for site_id, name in ctx.db.execute(select(Site.site_id, Site.name))
        ]
        ctx.db.execute(insert(Alert), alerts)
        ctx.db.execute(update(Account).values(plan={"name": "Care", "price": "50", "next_renewal": "2099-01-01"}))
        ctx.db.execute(update(Environment).values(monitor_enabled=True))


def requests_of(fleet):
    pages = [(f"GET {path.partition('?')[0]}, page 2", f"{path}page=2&per_page=50") for path in PAGED]
    return [each[:-1] for each in requests_to_time(fleet)] + [
        (label, fleet.admin, "GET", path, None) for label, path in pages
    ]


@click.command()
@click.option("--sites", default=3000)
@click.option("--postgresql", is_flag=True)
def main(sites, postgresql):
    with ExitStack() as cleanup:
        sides, services = [], []
        for count in (sites, sites * 10):
            fleet, installation, processes = cleanup.enter_context(seeded(count, postgresql))
            for add in (add_alerts_and_plans, offer_updates, add_labels_and_users):
                add(installation)
            installation.close()
            services.append(processes.serve("--no-worker"))
            sides.append([(label, (processes.port, *request)) for label, *request in requests_of(fleet)])
        print(f"{'Request':<48}{sites:>9,}{sites * 10:>9,}{'ratio':>7}")
        for (label, small), (_, large) in zip(*sides, strict=True):
            pairs = pairs_of(small, large)
            before, after = (statistics.median(times) * 1000 for times in zip(*pairs, strict=True))
            ratio = statistics.median(more / less for less, more in pairs)
            print(f"{label:<48}{before:>9.1f}{after:>9.1f}{ratio:>7.2f}", flush=True)
        print("Largest service process:", " and ".join(f"{largest_process_mb(each.pid):.0f} MB" for each in services))


if __name__ == "__main__":
    main()

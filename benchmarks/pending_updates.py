"""Usage: python -m benchmarks.pending_updates [SITES] [--postgresql]

Times `GET /updates` beside the administrator's `GET /sites`, in turns. A tenth of all installs are behind, which is
three or four on each environment. One environment in twenty has rules of its own, and one release is held.
"""

import click
from sqlalchemy import insert, select, update

from benchmarks.api import median_ms, seeded
from benchmarks.fleet import COMMON_PLUGIN
from siteops_core.base.clock import now
from siteops_core.sites.models import Environment
from siteops_core.updates.models import Hold, Offer, Survey
from siteops_core.wordpress.inventory.models import Component, Install

ROUNDS = 5


def offer_updates(installation):
    with installation.writing() as ctx:
        facts = (Component.type, Component.slug, Component.title, Install.environment_id)
        behind = select(*facts, Install.version.label("installed")).join(Install)
        behind = behind.where(Install.version.in_(["1.2.0", "1.3.0"]), Install.install_id % 4 == 0)
        release = {"version": "1.4.0", "obstacle": "", "seen_at": now()}
        offers = [row._asdict() | release for row in ctx.db.execute(behind)]
        ctx.db.execute(insert(Offer), offers)
        ids = ctx.db.scalars(select(Environment.environment_id)).all()
        ctx.db.execute(insert(Survey), [{"environment_id": each, "asked_at": now(), "error": ""} for each in ids])
        for rest, rules in enumerate([{"updates_enabled": False}, {"updates_exclude_plugins": ["plugin-1"]}]):
            ctx.db.execute(update(Environment).where(Environment.environment_id % 40 == rest).values(rules))
        ctx.db.add(Hold(type="plugin", slug=COMMON_PLUGIN, version="1.4.0", reason=""))
    return len(offers), len({each["slug"] for each in offers})


@click.command()
@click.argument("sites", default=3000)
@click.option("--postgresql", is_flag=True)
def main(sites, postgresql):
    with seeded(sites, postgresql) as (fleet, installation, processes):
        print("{:,} offers of {:,} releases".format(*offer_updates(installation)))
        installation.close()
        processes.serve("--no-worker")
        paths = ("/sites", "/updates")
        rounds = [
            [median_ms(processes.port, fleet.admin, "GET", path, seconds=0.5) for path in paths] for _ in range(ROUNDS)
        ]
        best = [min(each) for each in zip(*rounds, strict=True)]
        for path, (milliseconds, size) in zip(paths, best, strict=True):
            print(f"GET {path}: {milliseconds:.0f} ms, {size:,} bytes")
        print(f"Ratio: {best[1][0] / best[0][0]:.2f}, and the target is at most 2")


if __name__ == "__main__":
    main()

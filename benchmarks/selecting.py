"""Selectors and user searches beside the plugin filter: `python -m benchmarks.selecting [--sites N] [--postgresql]`.

In the fleet of `benchmarks.fleet`, a third of the sites have a label, and each environment has five users of its own.
One person is on a tenth of the environments, and another on all. Requests take turns, in this process, and the figure
is the median, in CPU time on SQLite.
"""

import statistics
import time
from collections import defaultdict

import click
from sqlalchemy import insert, select

from benchmarks.fleet import COMMON_PLUGIN, seed
from siteops_core.app import App
from siteops_core.base.logs import configure_logs
from siteops_core.base.migrating import prepare
from siteops_core.fleet.users.models import SiteUser
from siteops_core.sites.models import Environment, Label, Site
from tests.harness.clients import Client
from tests.lab import Lab

SELECTOR = {"labels": ["care"], "php": "8.2", "plugins": [COMMON_PLUGIN]}
REQUESTS = {
    "The plugin filter": ("POST", "/filters/sites", {"plugins": [{"name": COMMON_PLUGIN}]}),
    "Filter: a label": ("POST", "/filters/sites", {"labels": ["care"]}),
    "Filter: label, PHP and plugin": ("POST", "/filters/sites", {"select": SELECTOR}),
    "Filter: the same, as fields": ("POST", "/filters/sites", SELECTOR),
    "Sites: label, PHP and plugin": ("GET", f"/sites?labels=care&php=8.2&plugins={COMMON_PLUGIN}", None),
    "Targets: a label": ("POST", "/targets", {"select": {"labels": ["care"]}}),
    "Targets: label, PHP and plugin": ("POST", "/targets", {"select": SELECTOR}),
    "Users: on one site": ("GET", "/wordpress-users?search=USER3@site77.", None),
    "Users: on a tenth": ("GET", "/wordpress-users?search=Jo@Agency.test", None),
    "Users: on all": ("GET", "/wordpress-users?search=boss@agency.test", None),
}


def add_labels_and_users(installation):
    with installation.writing() as ctx:
        sites, users = ctx.db.scalars(select(Site.site_id)).all(), []
        ctx.db.execute(insert(Label), [{"site_id": each, "key": "care", "text": "care"} for each in sites[::3]])
        for number, own in enumerate(ctx.db.scalars(select(Environment.environment_id)).all()):
            emails = [f"user{each}@site{own}.example.test" for each in range(5)]
            for email in [*emails, "boss@agency.test", *["jo@agency.test"] * (number % 10 == 0)]:
                login = email.partition("@")[0]
                shown = {"login": login, "email": email, "name": "some one", "roles": "editor", "wordpress_id": 1}
                users.append(shown | {"environment_id": own, "search_text": f"{login}\n{email}\nsome one"})
        ctx.db.execute(insert(SiteUser), users)
    if not installation.database.is_sqlite:
        with installation.database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.exec_driver_sql("VACUUM ANALYZE")


@click.command()
@click.option("--sites", default=3000)
@click.option("--postgresql", is_flag=True)
def main(sites, postgresql):
    with Lab() as lab:
        folder = lab.new_folder("siteops")
        url = lab.postgres.new_database() if postgresql else f"sqlite:///{folder / 'siteops.db'}"
        app = App({"data_dir": folder, "database_url": url, "secret_key": "the-key-of-the-benchmark"})
        configure_logs("warning")
        prepare(app.installation)
        username, password = seed(app.installation, sites).admin
        add_labels_and_users(app.installation)
        client, times, sizes = Client(app.wsgi(), username=username, password=password), defaultdict(list), {}
        timer = time.perf_counter if postgresql else time.process_time
        for _ in range(21):
            for name, request in REQUESTS.items():
                started = timer()
                reply = client.request(*request)
                times[name].append(timer() - started)
                sizes[name] = reply.body.count(b'"environment_id"')
        usual = statistics.median(times["The plugin filter"])
        for name, taken in times.items():
            median = statistics.median(taken)
            print(f"{name}: {median * 1000:.1f} ms, {median / usual:.1f} times the filter, {sizes[name]:,} rows")
        app.installation.close()


if __name__ == "__main__":
    main()

"""Tries the logins of environments that have just been imported. It needs no worker."""

import sys
import threading
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing

import click

from siteops_core.base.installation import Installation
from siteops_core.cli.terminal import printable
from siteops_core.sdk import SiteError
from siteops_core.sites.models import Environment

AT_ONCE = 16


def check_logins(installation: Installation, labels: Mapping[int, str]) -> bool:
    """Whether all work. `labels` names each environment by its id. A failure stays on it until a sync succeeds."""
    from siteops_core.worker.logins import Connector  # Only this needs paramiko.

    connector, stopped, failures = Connector(installation), threading.Event(), {}

    def check(environment_id: int) -> None:
        with connector.connect(environment_id, stopped) as connection:
            connection.run("true", timeout=60)

    bar = click.progressbar(length=len(labels), label="Checking logins", file=sys.stderr, show_pos=True)
    with closing(connector.pool), ThreadPoolExecutor(AT_ONCE) as threads, bar:
        checks = {threads.submit(check, each): each for each in labels}
        try:
            for done in as_completed(checks):
                try:
                    done.result()
                except SiteError as error:
                    failures[checks[done]] = str(error)
                bar.update(1)
        finally:
            stopped.set()
    with installation.writing() as ctx:
        for environment_id, reason in failures.items():
            ctx.db.get_one(Environment, environment_id).sync_error = reason
    for environment_id in sorted(failures):
        click.echo(printable(f"{labels[environment_id]}: {failures[environment_id]}"))
    click.echo(f"Logins that work: {len(labels) - len(failures):,}. That do not: {len(failures):,}.")
    return not failures

from datetime import datetime
from typing import BinaryIO

import click

from siteops_core.billing.invoices.export import ledger_csv
from siteops_core.cli.groups import siteops
from siteops_core.cli.opening import open_installation

DAY = click.DateTime(["%Y-%m-%d"])


@siteops.group()
def invoices() -> None:
    """Invoices and credit notes."""


@invoices.command()
@click.argument("file", type=click.File("wb"))
@click.option("--first-day", type=DAY, help="Leave out what was issued before this day.")
@click.option("--last-day", type=DAY, help="Leave out what was issued after this day.")
def export(file: BinaryIO, first_day: datetime | None, last_day: datetime | None) -> None:
    """Write the invoices and credit notes to FILE, as CSV for the accountant."""
    with open_installation().reading() as ctx:
        file.write(ledger_csv(ctx, first_day.date() if first_day else None, last_day.date() if last_day else None))

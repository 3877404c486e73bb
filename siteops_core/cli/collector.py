from typing import BinaryIO

import click

from siteops_core.cli.groups import ingest
from siteops_core.cli.opening import open_installation
from siteops_core.cli.terminal import printable, read_within
from siteops_core.wordpress.inventory.collector_text import InvalidCollectorOutput, parse
from siteops_core.wordpress.inventory.ingest import store_collected
from siteops_core.wordpress.inventory.operations import what_was_found


@ingest.command()
@click.option("--site", required=True, metavar="ID", help="The site's id or slug.")
@click.option("--environment", default="production", help="The environment's name.")
@click.argument("file", type=click.File("rb"))
def collector(site: str, environment: str, file: BinaryIO) -> None:
    """Store a collector's key:value output as a sync. FILE may be - for standard input."""
    try:
        data = parse(read_within(file, megabytes=64).decode(errors="replace"))
    except InvalidCollectorOutput as error:
        raise click.ClickException(str(error)) from None
    with open_installation().writing() as ctx:
        answer = store_collected(ctx, site, environment, data)
    click.echo(printable(f"{answer.response} {what_was_found(data)}"))

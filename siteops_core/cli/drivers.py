import tempfile
from contextlib import closing
from pathlib import Path

import click

from siteops_core.base.installation import Installation
from siteops_core.base.logs import configure_logs
from siteops_core.cli.groups import providers
from siteops_core.cli.scaffolding import generate_package
from siteops_core.cli.terminal import json_option, print_json, print_table
from siteops_core.providers.registry import Registry


@providers.command("list")
@json_option
def list_drivers(as_json: bool) -> None:
    """List the installed drivers."""
    configure_logs("warning")
    # What pip has installed does not depend on anyone's data, and a plugin's author may have none.
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Installation({"data_dir": folder, "database_url": ""})) as scratch,
    ):
        installed = sorted(scratch.part(Registry).installed.items())
    rows = [(slug, each.driver.kinds(), each.distribution) for slug, each in installed]
    if as_json:
        print_json([{"slug": slug, "kinds": kinds, "distribution": source} for slug, kinds, source in rows])
    else:
        print_table(
            ["Slug", "Kinds", "Distribution"], [(slug, ", ".join(kinds), source) for slug, kinds, source in rows]
        )


@providers.command("new")
@click.argument("slug")
@click.option("--kind", required=True, help="What the driver is for, such as hosting or dns.")
def new_driver(slug: str, kind: str) -> None:
    """Write a plugin package, with its tests, into ./siteops-provider-SLUG."""
    try:
        folder = generate_package(Path(), slug, kind)
    except OSError as error:
        raise click.ClickException(f"The package cannot be written: {error}") from None
    click.echo(f"Wrote {folder}. Its README says what to fill in. To try it:\n")
    click.echo(f"  cd {folder} && pip install -e '.[test]' && pytest")

from typing import BinaryIO

import click

from siteops_core.cli.groups import siteops
from siteops_core.cli.opening import open_installation
from siteops_core.cli.terminal import read_within
from siteops_core.sdk import read_wordfence_feed
from siteops_core.security.audited_builds.importing import import_builds
from siteops_core.security.vulnerabilities.importing import import_feed


@siteops.group()
def advisories() -> None:
    """Published vulnerabilities."""


@advisories.command("import")
@click.argument("file", type=click.File("rb"))
def import_advisories(file: BinaryIO) -> None:
    """Replace the advisories with a feed in Wordfence's format. FILE may be - for standard input."""
    installation = open_installation()
    count = import_feed(installation, read_wordfence_feed(file), source="file")
    click.echo(f"Imported {count:,} advisories.")


@siteops.group()
def builds() -> None:
    """The registry of audited builds."""


@builds.command("import")
@click.argument("file", type=click.File("rb"))
def import_audited_builds(file: BinaryIO) -> None:
    """Add a JSON list of audited builds. Each replaces an earlier audit of its hash by the same auditor."""
    content = read_within(file, megabytes=64)
    click.echo(f"Imported {import_builds(open_installation(), content):,} audited builds.")

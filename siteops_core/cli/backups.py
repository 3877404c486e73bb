import json
import os
from pathlib import Path

import click
from sqlalchemy import select

from siteops_core.backups.models import Repository
from siteops_core.backups.recovery.key import note_export, recovery_key
from siteops_core.backups.repositories import add_repository, location_of
from siteops_core.base.errors import NotFound
from siteops_core.cli.groups import siteops
from siteops_core.cli.opening import open_installation
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import Subject, record
from siteops_core.sites.models import Environment

HOW_TO_RESTORE = (
    "Set RESTIC_REPOSITORY to a location and RESTIC_PASSWORD to its password, and run "
    "`restic restore latest --tag complete --target FOLDER`. The files are in site/. Load the database with "
    "`mysql --binary-mode NAME < database.sql`."
)


@siteops.group()
def backups() -> None:
    """The recovery key, and backup repositories."""


@backups.command("recovery-key")
@click.option("--output", type=click.Path(dir_okay=False, path_type=Path), help="A new file that only you can read.")
def export_key(output: Path | None) -> None:
    """Export the key that opens every backup, those of sites that are added later too. Keep it somewhere else."""
    installation = open_installation()
    with installation.writing() as ctx:
        key = recovery_key(ctx)
    _hand_out(key, output)
    with installation.writing() as ctx:
        note_export(ctx)


@backups.command("recovery-kit")
@click.option("--output", type=click.Path(dir_okay=False, path_type=Path), help="A new file that only you can read.")
def recovery_kit(output: Path | None) -> None:
    """List each repository's location and password as JSON, those of erased sites too, for use with restic alone."""
    installation = open_installation()
    with installation.writing() as ctx:
        existing = set(ctx.db.scalars(select(Environment.environment_id)))
        in_use = select(Repository).where(Repository.is_initialized).order_by(Repository.repository_id)
        repositories = [
            {
                "name": each.label,
                "site_id": each.site_id,
                "environment_id": each.environment_id,
                "erased": each.environment_id not in existing,
                "location": location_of(installation, each),
                "password": each.password,
            }
            for each in ctx.db.scalars(in_use)
        ]
        record(ctx, Subject("backups", None, "Recovery kit"), Action.VIEWED, "Exported the recovery kit")
    _hand_out(json.dumps({"how_to_restore": HOW_TO_RESTORE, "repositories": repositories}, indent=2), output)


def _hand_out(secret: str, output: Path | None) -> None:
    if output is None:
        click.echo(secret)
        return
    try:
        with os.fdopen(os.open(output, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
            file.write(f"{secret}\n")
    except OSError as error:
        raise click.ClickException(f"Could not write {output}: {error.strerror}.") from None


@backups.command("new-repository")
@click.argument("environment_ids", type=click.IntRange(1, 2**53), nargs=-1, required=True)
def new_repository(environment_ids: tuple[int, ...]) -> None:
    """Start new backup repositories for these environments, after a move or damage. The old ones are kept."""
    with open_installation().writing() as ctx:
        for environment_id in environment_ids:
            if (environment := ctx.db.get(Environment, environment_id)) is None:
                raise NotFound(f"There is no environment {environment_id}.")
            add_repository(ctx, environment)
            said = f"Started a new backup repository for {environment.label}"
            record(ctx, environment.site.subject, Action.UPDATED, said)
    click.echo("Done. Their next backups are full ones.")

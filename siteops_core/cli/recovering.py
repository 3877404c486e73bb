from contextlib import closing
from datetime import UTC, datetime
from typing import IO

import click

from siteops_core.app import App
from siteops_core.backups.locations import chosen_location
from siteops_core.backups.recovery import own_database
from siteops_core.base.clock import as_text
from siteops_core.base.file_store import FileStoreSettings
from siteops_core.base.logs import configure_logs
from siteops_core.cli.groups import siteops


@siteops.command()
@click.argument("location", required=False)
@click.option(
    "--key-file", type=click.File(encoding="utf-8-sig", errors="replace"), help="Otherwise the key is asked for."
)
@click.option("--before", type=click.DateTime(), help="Use the last backup before this time, in UTC.")
@click.pass_obj
def recover(
    overrides: dict[str, object] | None, location: str | None, key_file: IO[str] | None, before: datetime | None
) -> None:
    """Rebuild a lost installation from its backup LOCATION and its recovery key.

    LOCATION is by default SITEOPS_BACKUP_LOCATION. The database must be new or empty, so do not run `init` first.
    """
    configure_logs("warning")
    key = (key_file.read() if key_file else click.prompt("Recovery key", hide_input=True, err=True)).strip()
    if not (key.isascii() and key.isalnum()):
        raise click.ClickException("That is not a recovery key, which is one line of letters and digits in plain text.")
    with closing(App(overrides).installation) as installation:
        if not (location := location or chosen_location(installation)):
            raise click.UsageError("Give the backup location, or set SITEOPS_BACKUP_LOCATION.")
        done = own_database.recover(installation, location, key, before and before.replace(tzinfo=UTC))
        click.echo(f"Recovered {done.rows:,} rows from the backup of {as_text(done.taken_at.astimezone(UTC))} UTC.")
        if chosen_location(installation) != location:
            click.echo("Set SITEOPS_BACKUP_LOCATION to this location before you start.")
        if not done.file_store:
            click.echo(
                "Quicksaves and stored files lay in the old data folder. Copy quicksaves/ and files/ if you have it."
            )
        elif not installation.configured(FileStoreSettings).file_store:
            click.echo(f"Set SITEOPS_FILE_STORE to {done.file_store} before you start.")
    click.echo("Once a worker runs, it lists the backups that were taken since. Then run `siteops resume`.")

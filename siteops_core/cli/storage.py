"""Moving, backing up and re-keying the installation itself."""

import tempfile
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import click
from sqlalchemy import select

from siteops_core.backups.recovery.own_database import back_up_database
from siteops_core.base.clock import now
from siteops_core.base.copying import copy_database, write_copy
from siteops_core.base.database import SQLITE_FILE
from siteops_core.base.installation import Installation
from siteops_core.base.key_rotation import encrypt_anew
from siteops_core.base.leases import LeaseSettings
from siteops_core.base.secrets import KEY_FILE, KeyFile
from siteops_core.cli.groups import siteops
from siteops_core.cli.opening import open_installation
from siteops_core.jobs.models import WorkerPresence


@siteops.group()
def db() -> None:
    """SiteOps's own database."""


@siteops.group()
def secrets() -> None:
    """The key that stored secrets are encrypted with."""


@db.command()
@click.argument("url")
def copy(url: str) -> None:
    """Copy everything into the empty database at URL, as when moving from SQLite to PostgreSQL.

    Stop the service and the workers first. A password may be left out of URL and given as PGPASSWORD.
    """
    source = open_installation()
    lately = now() - timedelta(seconds=source.configured(LeaseSettings).lease_seconds)
    with source.reading() as ctx:
        if worker := ctx.db.scalar(select(WorkerPresence.name).where(WorkerPresence.seen_at > lately)):
            raise click.ClickException(f"The worker {worker} is running, and its work would be left behind. Stop it.")
    with closing(Installation(source.overrides | {"database_url": url})) as target:
        count = copy_database(source.database, target.database)
    click.echo(f"Copied {count:,} rows. Set SITEOPS_DATABASE_URL to the new database, and keep the data folder.")


@db.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def backup(folder: Path) -> None:
    """Write the database and its key into FOLDER, which must be new or empty. It works while the service runs.

    The folder opens every stored password and key, so guard it as you would those.
    """
    source = open_installation()
    if folder.exists() and any(folder.iterdir()):
        raise click.ClickException(f"{folder} is not empty. Give a new folder.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.chmod(0o700)
    # A database appears in FOLDER only when it is whole: an empty one would start as a new installation.
    with tempfile.TemporaryDirectory(dir=folder, prefix="unfinished-") as name:
        count = write_copy(source, draft := Path(name))
        for file in (KEY_FILE, SQLITE_FILE):
            (draft / file).rename(folder / file)
    click.echo(f"Wrote {count:,} rows and the key to {folder}.")


@db.command()
def upload() -> None:
    """Back the database up to SITEOPS_BACKUP_LOCATION now, as a worker does daily. `siteops recover` reads it."""
    click.echo(back_up_database(open_installation()))


@secrets.command()
def rotate() -> None:
    """Encrypt every stored secret under a new key. It works while the service runs.

    If SITEOPS_SECRET_KEY is set, first put the new key at its front, and restart every process.
    """
    installation = open_installation()
    if isinstance(installation.cipher, KeyFile):
        installation.cipher.add_key()
    elif len(installation.cipher.keys) == 1:
        raise click.ClickException("Set SITEOPS_SECRET_KEY to NEW,OLD and restart every process. Then run this again.")
    click.echo(f"Encrypted {encrypt_anew(installation):,} values anew. Only the first key is needed from now on.")

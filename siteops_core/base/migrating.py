"""Brings the database to the current schema, once, however many processes start together."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, func, inspect, select, text

from siteops_core.base.database import Database, take_write_lock
from siteops_core.base.errors import SetupError
from siteops_core.base.installation import Installation
from siteops_core.base.settings import SettingsGroup
from siteops_core.base.stored_values import generate_missing_secrets

if TYPE_CHECKING:
    from alembic.config import Config

MIGRATIONS = Path(__file__).parents[1] / "migrations"
ADVISORY_LOCK = 0x5173_0075


def alembic_config(connection: Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    config.set_main_option("file_template", "%%(rev)s_%%(slug)s")
    return config


def migrate(database: Database, revision: str = "head") -> None:
    with database.engine.connect() as connection:
        if _is_current(connection):
            return
    from alembic import command  # Only now, since it would slow every command's start.

    with schema_lock(database) as connection:
        command.upgrade(alembic_config(connection), revision)


def has_schema(database: Database) -> bool:
    with database.engine.connect() as connection:
        return _stored_revision(connection) is not None


def _stored_revision(connection: Connection) -> str | None:
    has_table = inspect(connection).has_table("alembic_version")
    return connection.scalar(text("SELECT version_num FROM alembic_version")) if has_table else None


def _is_current(connection: Connection) -> bool:
    revisions = [script.name[:4] for script in (MIGRATIONS / "versions").glob("[0-9]*.py")]
    if (stored := _stored_revision(connection)) and stored not in revisions:
        raise SetupError(f"The database (schema {stored}) was written by a newer SiteOps. Upgrade this installation.")
    return stored == max(revisions)


@contextmanager
def schema_lock(database: Database) -> Iterator[Connection]:
    """One transaction, in which nobody else changes the schema."""
    with database.engine.connect() as connection:
        if not database.is_sqlite:
            connection.execute(select(func.pg_advisory_xact_lock(ADVISORY_LOCK)))
            yield connection
            connection.commit()
            return
        # The switch to WAL does not wait for other connections, so it needs a lock outside SQLite.
        with Path(f"{database.url.database}-schema.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            # Altering a table rebuilds it, and with foreign keys on, dropping the old one would delete its children.
            connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
            try:
                take_write_lock(connection)
                yield connection
                connection.commit()
            finally:
                connection.invalidate()


def prepare(installation: Installation) -> None:
    """What every process does before it starts: check the settings, migrate, and prove the secret key."""
    for group in SettingsGroup.__subclasses__():
        installation.configured(group)
    migrate(installation.database)
    with installation.calling_out() as ctx:
        generate_missing_secrets(ctx)

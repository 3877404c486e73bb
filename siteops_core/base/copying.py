"""Copies a whole database to another, of either kind, as it was at one moment."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import Connection, Table, func, select, text

from siteops_core.base.database import Database
from siteops_core.base.errors import SetupError
from siteops_core.base.installation import Installation
from siteops_core.base.migrating import migrate
from siteops_core.base.secrets import KEY_FILE, write_keys
from siteops_core.base.tables import Record

BATCH = 500


class SealingBackup:
    """Published in a backup's own database. What is under way now will have happened by the time of a restore."""


def write_copy(source: Installation, folder: Path) -> int:
    """Make `folder` a data folder, with the key and a sealed copy of the database. Returns the number of rows."""
    write_keys(folder / KEY_FILE, source.cipher.keys)
    with closing(opened_copy(source, folder)) as copy:
        count = copy_database(source.database, copy.database)
        with copy.writing() as ctx:
            ctx.publish(SealingBackup())
    return count


def opened_copy(like: Installation, folder: Path) -> Installation:
    copy = Installation(like.overrides | {"data_dir": folder, "database_url": "", "secret_key": ""})
    copy.declared = like.declared
    return copy


def copy_database(source: Database, target: Database) -> int:
    """All of it or nothing, and only into an empty one. Returns the number of rows."""
    migrate(target)
    tables, count = Record.metadata.sorted_tables, 0
    with _snapshot(source) as reading, target.engine.begin() as writing:
        if used := next((table.name for table in tables if writing.execute(table.select().limit(1)).first()), None):
            raise SetupError(f"The target database is in use: it has rows in {used}. Give an empty one.")
        for table in tables:
            rows = reading.execute(table.select().order_by(*table.primary_key), execution_options={"yield_per": BATCH})
            for batch in rows.mappings().partitions():
                writing.execute(table.insert(), [dict(row) for row in batch])
                count += len(batch)
            if table.autoincrement_column is not None and (last := _last_id(reading, table)):
                _set_last_id(writing, table, last)
    return count


@contextmanager
def _snapshot(database: Database) -> Iterator[Connection]:
    with database.engine.connect() as connection:
        if database.is_sqlite:
            connection.exec_driver_sql("BEGIN DEFERRED")
        else:
            connection.execution_options(isolation_level="REPEATABLE READ")
        yield connection


def _last_id(connection: Connection, table: Table) -> int | None:
    """Also when its row is gone: an erased site's id must never come back, with that site's backups."""
    if connection.dialect.name == "sqlite":
        query = text("SELECT seq FROM sqlite_sequence WHERE name = :name")
    else:
        query = text("SELECT pg_sequence_last_value(CAST(pg_get_serial_sequence(:name, :column) AS regclass))")
    last: int | None = connection.scalar(query, {"name": table.name, "column": _id_name(table)})
    return last


def _set_last_id(connection: Connection, table: Table, last: int) -> None:
    if connection.dialect.name == "sqlite":
        connection.execute(text("DELETE FROM sqlite_sequence WHERE name = :name"), {"name": table.name})
        connection.execute(
            text("INSERT INTO sqlite_sequence VALUES (:name, :last)"), {"name": table.name, "last": last}
        )
    else:
        connection.execute(select(func.setval(func.pg_get_serial_sequence(table.name, _id_name(table)), last)))


def _id_name(table: Table) -> str:
    return table.primary_key.columns[0].name

"""The connection to SQLite or PostgreSQL."""

import sqlite3
from typing import Any

from pydantic_core import from_json, to_json
from sqlalchemy import URL, Connection, CursorResult, create_engine, event, func, make_url, select, text
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError
from sqlalchemy.orm import Session, sessionmaker

from siteops_core.base.errors import SetupError
from siteops_core.base.secrets import Cipher
from siteops_core.base.settings import Settings
from siteops_core.base.tables import Record

BUSY_SECONDS = 30
PATIENT_SECONDS = 900
SQLITE_FILE = "siteops.db"


class Database:
    """Both engines behave as READ COMMITTED: each statement sees what is committed, and reading takes no lock."""

    def __init__(self, settings: Settings, cipher: Cipher) -> None:
        self.url = database_url(settings)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self.busy_seconds = BUSY_SECONDS
        self.engine = create_engine(
            self.url,
            connect_args={"isolation_level": "IMMEDIATE"} if self.is_sqlite else {},
            pool_size=8,
            max_overflow=8,
            pool_timeout=PATIENT_SECONDS,
            pool_use_lifo=True,
            pool_pre_ping=not self.is_sqlite,
            hide_parameters=True,
            json_serializer=lambda value: to_json(value).decode(),
            json_deserializer=from_json,
        )
        vars(self.engine.dialect)["cipher"] = cipher
        if self.is_sqlite:
            event.listen(self.engine, "connect", self._prepare_sqlite)
            event.listen(self.engine, "savepoint", lambda connection, name: take_write_lock(connection))
        else:
            event.listen(self.engine, "connect", _prepare_postgresql)
        self.new_session = sessionmaker(self.engine, expire_on_commit=False)

    def be_patient(self) -> None:
        """For a worker. No client waits for it, so on a busy machine it waits for SQLite's lock and does not fail."""
        self.busy_seconds = PATIENT_SECONDS
        self.engine.dispose()

    def _prepare_sqlite(self, connection: sqlite3.Connection, record: Any) -> None:
        connection.execute(f"PRAGMA busy_timeout = {self.busy_seconds * 1000}")
        for pragma in ("foreign_keys = ON", "synchronous = FULL", "cache_size = -8000", "temp_store = MEMORY"):
            connection.execute(f"PRAGMA {pragma}")


def take_write_lock(connection: Connection) -> None:
    """SQLite has one lock for all writers. Taking it before reading keeps what was read true until the commit."""
    driver = connection.connection.driver_connection
    if isinstance(driver, sqlite3.Connection) and not driver.in_transaction:
        connection.exec_driver_sql("BEGIN IMMEDIATE")


def upsert(db: Session, table: type[Record]) -> sqlite.Insert | postgresql.Insert:
    """An INSERT that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
    return sqlite.insert(table) if db.get_bind().dialect.name == "sqlite" else postgresql.insert(table)


def number_in_advance(db: Session) -> None:
    """For thousands of new rows. To learn their ids from SQLite, SQLAlchemy would have to insert them one by one."""
    if db.get_bind().dialect.name == "sqlite":
        event.listen(db, "before_flush", _number_new_rows)


def _number_new_rows(db: Session, *_: Any) -> None:
    take_write_lock(connection := db.connection())
    last: dict[str, int] = {}
    for row in db.new:
        key, table = row.__table__.autoincrement_column, row.__tablename__
        if key is not None and getattr(row, key.key) is None:
            if table not in last:
                # The sequence remembers deleted rows, whose ids must never be used again.
                ever = connection.scalar(text("SELECT seq FROM sqlite_sequence WHERE name = :name"), {"name": table})
                last[table] = max(ever or 0, connection.scalar(select(func.max(key))) or 0)
            last[table] += 1
            setattr(row, key.key, last[table])


def plain_rows(result: CursorResult[*tuple[Any, ...]]) -> list[tuple[Any, ...]]:
    """As the driver gives them, with no column converted. For thousands of rows of text, this is much quicker."""
    with result:
        return list(result.cursor.fetchall())


def database_url(settings: Settings) -> URL:
    given = settings.database_url.get_secret_value()
    if not given:
        return URL.create("sqlite", database=str(settings.data_dir / SQLITE_FILE))
    wrong = SetupError("SITEOPS_DATABASE_URL must look like postgresql://user:password@host/name or sqlite:////path.")
    try:
        url = make_url(given)
    except (ArgumentError, ValueError):
        raise wrong from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise wrong
    return url


def _prepare_postgresql(connection: Any, record: Any) -> None:
    # On a large fleet the planner compiles short queries to machine code, which takes far longer than they do.
    connection.execute("SET jit = off")
    connection.commit()

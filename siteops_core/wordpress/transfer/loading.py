"""Loading a database into a site. It is loaded beside the live tables and counted; one rename then swaps them all."""

import hashlib
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import BaseModel

from siteops_core.sdk import SiteConnection, SiteError
from siteops_core.wordpress.transfer.dumping import DATABASE, Dump
from siteops_core.wordpress.transfer.frames import REMOTE, Frame, checking_answer, stream_php
from siteops_core.wordpress.transfer.statements import Kind, Row, Statement, quoted, read_dump, rows_in, with_rows
from siteops_core.wordpress.transfer.trees import on_local_disk

Rewrite = Callable[[str, Row], Row | None]
"""Is given a table's name on the target and a row, and returns the row to load, or None."""


class _Loaded(BaseModel):
    rows: dict[str, int]
    notes: list[str]


@dataclass
class StagedDatabase:
    _connection: SiteConnection
    _prefix: str
    tables: dict[str, str] = field(default_factory=dict)
    """Each table's final name, with the name that it has until the swap. A script may change them until then."""
    rows: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    """What had to be changed or left out. Show these to the user."""
    _afterwards: list[Statement] = field(default_factory=list)
    _is_swapped: bool = False

    def swap(self) -> None:
        """Replace the live tables, and drop those with the site's prefix that the dump lacks."""
        arguments = {"prefix": self._prefix, "tables": list(self.tables.items())}
        frames = (_frame(each.kind, each.name, each.sql) for each in self._afterwards)
        stream_php(self._connection, REMOTE / "swap.php", arguments, includes=DATABASE, send=frames, to_the_end=True)
        self._is_swapped = True


def load_database(
    connection: SiteConnection, file: Path, dump: Dump, *, prefix: str, steady: SiteConnection | None = None
) -> list[str]:
    """Load one of our dumps into a site whose table prefix is `prefix`. Returns the notes."""
    with staged_database(
        connection, read_dump(file), source_prefix=dump.table_prefix, prefix=prefix, rows=dump.rows, steady=steady
    ) as staged:
        staged.swap()
        return staged.notes


@contextmanager
def staged_database(
    connection: SiteConnection,
    statements: Iterable[Statement],
    *,
    source_prefix: str,
    prefix: str,
    rows: Mapping[str, int] | None = None,
    rewrite: Rewrite | None = None,
    steady: SiteConnection | None = None,
) -> Iterator[StagedDatabase]:
    """Load beside the live tables. The site changes only at `swap()`, which checks that `prefix` is the site's.

    Under another prefix, tables and prefixed keys are renamed, and views, triggers, routines and events are left out.
    `rows` are the counts to expect, by the source's names; a `rewrite` that drops rows goes without them. `steady` is
    a connection that a cancel does not end, for swapping and cleaning up.
    """
    steady = steady or connection
    staged = StagedDatabase(steady, prefix)
    renaming = _Renaming(source_prefix, prefix)
    arguments = {"prefix": prefix}
    try:
        with on_local_disk(), checking_answer():
            frames = _frames(statements, staged, renaming, rewrite)
            result = stream_php(connection, REMOTE / "load.php", arguments, includes=DATABASE, send=frames)
            loaded = _Loaded.model_validate(result)
        staged.notes += loaded.notes
        staged.rows = {name: loaded.rows.get(beside, -1) for name, beside in staged.tables.items()}
        _check(staged, {renaming.table(name): count for name, count in (rows or {}).items()}, prefix)
        if source_prefix != prefix:
            keys = {"from": source_prefix, "prefix": prefix, "tables": list(staged.tables.items())}
            stream_php(connection, REMOTE / "rename_keys.php", keys, includes=DATABASE)
        yield staged
    finally:
        if not staged._is_swapped:
            with suppress(SiteError):  # Loading nothing clears what is left, as the next load will if this fails.
                stream_php(steady, REMOTE / "load.php", arguments, includes=DATABASE)


@dataclass(frozen=True)
class _Renaming:
    old: str
    new: str

    def table(self, name: str) -> str:
        return self.new + name.removeprefix(self.old) if name.startswith(self.old) else name

    def constraint(self, sql: bytes) -> bytes:
        """The source may share the database, so the server picks a new name."""
        if self.old == self.new:
            return sql
        nameless = re.sub(rb"^CONSTRAINT `(?:[^`]|``)+` ", b"", sql)
        return nameless.replace(b"REFERENCES " + quoted(self.old)[:-1], b"REFERENCES " + quoted(self.new)[:-1])


def _frames(
    statements: Iterable[Statement], staged: StagedDatabase, renaming: _Renaming, rewrite: Rewrite | None
) -> Iterator[Frame]:
    # `beside_stem` in remote/database.php knows these names.
    stem = f"siteops_{hashlib.sha256(renaming.new.encode()).hexdigest()[:8]}_new"
    for statement in statements:
        kind, name = statement.kind, renaming.table(statement.name)
        if kind is Kind.TABLE:
            if name in staged.tables or len(name) > 64:
                raise SiteError(f"The table {statement.name} cannot be loaded as {name}: it is taken or too long.")
            staged.tables[name] = f"{stem}{len(staged.tables)}"
            yield _frame(kind, name, statement.sql, staged.tables[name])
        elif kind in (Kind.ROWS, Kind.CONSTRAINT) and name not in staged.tables:
            raise SiteError(f"The dump fills the table {statement.name}, but does not create it.")
        elif kind is Kind.ROWS:
            kept = with_rows(statement, [rewrite(name, row) for row in rows_in(statement)]) if rewrite else statement
            if kept:
                yield _frame(kind, name, kept.sql, staged.tables[name])
        elif kind is Kind.CONSTRAINT:
            staged._afterwards.append(Statement(kind, name, renaming.constraint(statement.sql)))
        elif renaming.old == renaming.new:
            staged._afterwards.append(statement)
            yield _frame(kind, name, b"")
        else:
            staged.notes.append(f"The {kind} {statement.name} was left out, because it names the source's tables.")


def _frame(kind: Kind, name: str, sql: bytes, beside: str = "") -> Frame:
    return b"S", b"%b\n%b" % (json.dumps([kind, name, beside]).encode(), sql)


def _check(staged: StagedDatabase, expected: Mapping[str, int], prefix: str) -> None:
    if f"{prefix}options" not in staged.tables:
        raise SiteError("The dump has no WordPress options table, so it was not loaded.")
    for name, count in expected.items():
        if staged.rows.get(name) != count:
            found = staged.rows.get(name, 0)
            raise SiteError(f"{name} should have {count:,} rows, but {found:,} arrived. The live tables are unchanged.")

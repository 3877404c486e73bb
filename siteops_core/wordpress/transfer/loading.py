"""Loading a database beside a site's live tables, where it waits for a cutover."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from pydantic import BaseModel

from siteops_core.sdk import SiteConnection, SiteError
from siteops_core.wordpress.transfer.dumping import DATABASE
from siteops_core.wordpress.transfer.frames import REMOTE, Frame, checking_answer, stream_php
from siteops_core.wordpress.transfer.statements import Kind, Statement, quoted
from siteops_core.wordpress.transfer.trees import on_local_disk


@dataclass(frozen=True)
class Tables:
    """A database, or some of its tables, on the worker."""

    statements: Iterable[Statement]
    prefix: str
    rows: Mapping[str, int] = field(default_factory=dict)
    """The counts to expect."""
    charset: str | None = None
    """What its WordPress read it as. The site's will read the same. None leaves the text as it is."""
    left_out: Sequence[str] = ()
    """Other tables and routines of its database. What needs one that the site lacks is left out too."""
    is_whole: bool = True
    """The site's tables that it lacks are removed."""
    is_exact: bool = False
    """Its tables get only the triggers and keys that it has, and not also those that the live ones have."""


class _Loaded(BaseModel):
    rows: dict[str, int]
    notes: list[str]
    live: list[str]


@dataclass
class StagedDatabase:
    source: Tables
    prefix: str
    tables: dict[str, str] = field(default_factory=dict)
    """Each table's final name, with the name that it has until the swap. A script may change them until then."""
    notes: list[str] = field(default_factory=list)
    """What had to be changed or left out. Show these to the user."""
    lacking: list[str] = field(default_factory=list)
    """The site's tables that a cutover removes, unless a key, trigger or view that stays needs them."""
    afterwards: list[Statement] = field(default_factory=list)
    """What cannot stand beside the live tables: constraints, views, triggers, routines and events."""


def stage_database(connection: SiteConnection, source: Tables, prefix: str) -> StagedDatabase:
    """`prefix` is the site's. Clear the cutover afterwards, however this ends.

    Under another prefix, tables and prefixed keys are renamed, and views, triggers, routines and events are left out.
    """
    staged, renaming = StagedDatabase(source, prefix), _Renaming(source.prefix, prefix)
    with on_local_disk(), checking_answer():
        frames = _frames(source.statements, staged, renaming)
        manner, includes = {"prefix": prefix, "exact": source.is_exact}, (*DATABASE, REMOTE / "dialects.php")
        result = stream_php(connection, REMOTE / "load.php", manner, includes=includes, send=frames)
        loaded = _Loaded.model_validate(result)
    staged.notes += loaded.notes
    staged.lacking = [name for name in loaded.live if source.is_whole and name not in staged.tables]
    if source.is_whole and f"{prefix}options" not in staged.tables:
        raise SiteError("The dump has no WordPress options table, so it was not loaded.")
    for name, count in source.rows.items():
        if (found := loaded.rows.get(staged.tables.get(renaming.table(name), ""))) != count:
            arrived = f"{found or 0:,} arrived"
            raise SiteError(f"{name} should have {count:,} rows, but {arrived}. The live tables are unchanged.")
    arguments = {"prefix": prefix, "tables": list(staged.tables.items())}
    if source.charset:
        stream_php(connection, REMOTE / "recode.php", {**arguments, "from": source.charset}, includes=DATABASE)
    if source.prefix != prefix:
        stream_php(connection, REMOTE / "rename_keys.php", {**arguments, "from": source.prefix}, includes=DATABASE)
    return staged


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


def _frames(statements: Iterable[Statement], staged: StagedDatabase, renaming: _Renaming) -> Iterator[Frame]:
    # `beside_stem` in remote/database.php knows these names.
    stem = f"siteops_{hashlib.sha256(renaming.new.encode()).hexdigest()[:8]}_new"
    for statement in statements:
        kind, name = statement.kind, renaming.table(statement.name)
        if kind is Kind.TABLE:
            if name in staged.tables or len(name) > 64:
                raise SiteError(f"The table {statement.name} cannot be loaded as {name}: it is taken or too long.")
            staged.tables[name] = f"{stem}{len(staged.tables)}"
            yield statement_frame(kind, name, statement.sql, staged.tables[name])
        elif kind in (Kind.ROWS, Kind.CONSTRAINT) and name not in staged.tables:
            raise SiteError(f"The dump fills the table {statement.name}, but does not create it.")
        elif kind is Kind.ROWS:
            yield statement_frame(kind, name, statement.sql, staged.tables[name])
        elif kind is Kind.CONSTRAINT:
            staged.afterwards.append(Statement(kind, name, renaming.constraint(statement.sql)))
        elif renaming.old == renaming.new:
            staged.afterwards.append(statement)
            yield statement_frame(kind, name, b"")
        else:
            staged.notes.append(f"The {kind} {statement.name} was left out, because it names the source's tables.")


def statement_frame(kind: Kind, name: str, sql: bytes, beside: str = "") -> Frame:
    return b"S", b"%b\n%b" % (json.dumps([kind, name, beside]).encode(), sql)

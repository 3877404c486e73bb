"""A database as a series of statements, and the dump file that holds them.

The file is plain SQL for `mysql --binary-mode`. A comment before each statement gives its kind, name and length, so
reading it back needs no SQL parser, and a last comment proves that it is whole. Text is written as the bytes that its
column holds, so no character set is ever converted.
"""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import IO

from siteops_core.sdk import SiteError

_OPENING = b"""-- SiteOps database dump, format 1
SET NAMES utf8mb4;
SET time_zone = '+00:00', foreign_key_checks = 0, sql_mode = 'NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES';
"""
_CLOSING = b"-- The dump is complete.\n"
_LONGEST_HEADING = 4096
_TOKEN = re.compile(rb"(_\w+|)'((?:[^'\\]++|\\.)*+)'|(NULL|[-+.\deE]+)|\)", re.DOTALL)
_ESCAPES = {b"\\": b"\\\\", b"'": b"\\'", b"\0": b"\\0", b"\n": b"\\n", b"\r": b"\\r", b"\x1a": b"\\Z"}
_UNESCAPES = {escaped: byte for byte, escaped in _ESCAPES.items()}
_ESCAPED = re.compile(rb"\\.", re.DOTALL)
_IDENTIFIER = re.compile(rb"`((?:[^`]|``)+)`")

Row = dict[str, bytes | None]


class Kind(StrEnum):
    TABLE = "table"
    ROWS = "rows"
    CONSTRAINT = "constraint"
    FUNCTION = "function"
    PROCEDURE = "procedure"
    VIEW = "view"
    TRIGGER = "trigger"
    EVENT = "event"


_LEADS = {Kind.TABLE: b"CREATE TABLE %b ", Kind.ROWS: b"INSERT INTO %b ", Kind.CONSTRAINT: b"ALTER TABLE %b ADD "}


@dataclass(frozen=True)
class Statement:
    """For a table, its rows or a constraint, `name` is the table and `sql` is what follows it:

    `(id int) ENGINE=InnoDB`, `(id) VALUES (1),(2)` or `CONSTRAINT c FOREIGN KEY ...`. For the rest, `sql` is whole.
    """

    kind: Kind
    name: str
    sql: bytes


class DamagedDump(SiteError):
    def __init__(self) -> None:
        super().__init__("The database dump is cut short or damaged, so it was not loaded.")


def quoted(name: str) -> bytes:
    return b"`%b`" % name.encode().replace(b"`", b"``")


def table_statements(name: str, definition: bytes) -> list[Statement]:
    """A table as `SHOW CREATE TABLE` lays it out, with its constraints apart.

    A constraint's name is unique in its database, so a table that had one could not be loaded beside the live table.
    """
    constraint = re.compile(rb",\n  (CONSTRAINT `[^\n]*[^,\n])")
    constraints = [Statement(Kind.CONSTRAINT, name, sql) for sql in constraint.findall(definition)]
    return [Statement(Kind.TABLE, name, constraint.sub(b"", definition)), *constraints]


class DumpWriter:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        file.write(_OPENING)

    def write(self, statement: Statement) -> None:
        before, after = _wrapping(statement.kind, statement.name)
        heading = json.dumps([statement.kind, statement.name, len(statement.sql)]).encode()
        self._file.writelines([b"-- %b\n" % heading, before, statement.sql, after])

    def finish(self) -> None:
        self._file.write(_CLOSING)


def read_dump(path: Path) -> Iterator[Statement]:
    with path.open("rb") as file:
        if file.read(len(_OPENING)) != _OPENING:
            raise DamagedDump
        while (line := file.readline(_LONGEST_HEADING)) != _CLOSING:
            try:
                kind, name, size = json.loads(line.removeprefix(b"-- "))
                before, after = _wrapping(Kind(kind), name)
                lead, sql, tail = file.read(len(before)), file.read(size), file.read(len(after))
            except (ValueError, TypeError):
                raise DamagedDump from None
            if (lead, tail) != (before, after):
                raise DamagedDump
            yield Statement(Kind(kind), name, sql)


def _wrapping(kind: Kind, name: str) -> tuple[bytes, bytes]:
    if kind in _LEADS:
        return _LEADS[kind] % quoted(name), b";\n"
    return b"DELIMITER ;;\n", b"\n;;\nDELIMITER ;\n"


def rows_in(statement: Statement) -> list[Row]:
    """The rows of a statement from one of our dumps. A number comes as its digits."""
    return [{column: value for column, (_, value) in row.items()} for row in _parse(statement.sql)]


def with_rows(statement: Statement, rows: Sequence[Row | None]) -> Statement | None:
    """The statement with other values: one entry for each of `rows_in`, and None to leave that row out."""
    tuples = [
        b"(%b)" % b",".join(_literal(introducer, new[column]) for column, (introducer, _) in old.items())
        for old, new in zip(_parse(statement.sql), rows, strict=True)
        if new is not None
    ]
    columns = statement.sql.partition(b"`) VALUES ")[0]
    return Statement(Kind.ROWS, statement.name, b"%b`) VALUES %b" % (columns, b",".join(tuples))) if tuples else None


def _parse(sql: bytes) -> Iterator[dict[str, tuple[bytes | None, bytes | None]]]:
    """Each value with what stood before its quote, which is None for a number."""
    head, _, values = sql.partition(b"`) VALUES ")
    columns = [name.replace(b"``", b"`").decode(errors="replace") for name in _IDENTIFIER.findall(head + b"`")]
    row: list[tuple[bytes | None, bytes | None]] = []
    for token in _TOKEN.finditer(values):
        introducer, text, bare = token.groups()
        if text is not None:
            row.append((introducer, _ESCAPED.sub(lambda match: _UNESCAPES.get(match[0], match[0][1:]), text)))
        elif bare is not None:
            row.append((b"_binary", None) if bare == b"NULL" else (None, bare))
        elif len(row) == len(columns):
            yield dict(zip(columns, row, strict=True))
            row = []
        else:
            raise DamagedDump


def _literal(introducer: bytes | None, value: bytes | None) -> bytes:
    if value is None:
        return b"NULL"
    if introducer is None and re.fullmatch(rb"[-+.\deE]+", value):
        return value
    for byte, escaped in _ESCAPES.items():
        value = value.replace(byte, escaped)
    return b"%b'%b'" % (introducer or b"", value)

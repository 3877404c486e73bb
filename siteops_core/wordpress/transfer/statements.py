"""A database as a series of statements, and the dump file that holds them.

The file is plain SQL for `mysql --binary-mode`. A comment before each statement gives its kind, name and length, so
reading it back needs no SQL parser, and a last comment proves that it is whole. Text is written as the bytes that its
column holds, so no character set is ever converted.
"""

import json
import re
from collections.abc import Iterator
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

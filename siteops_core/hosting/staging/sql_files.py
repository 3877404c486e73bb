"""Reading the tables out of an SQL file that mysqldump, WP-CLI, phpMyAdmin or a backup plugin wrote.

Only tables and rows are taken. Nothing else in the file is ever run.
"""

import mmap
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from siteops_core.sdk import SiteError
from siteops_core.wordpress.transfer.frames import LARGEST_FRAME
from siteops_core.wordpress.transfer.statements import Kind, Statement, table_statements

_FLAGS = re.DOTALL | re.IGNORECASE
# Each repeated group is atomic. Otherwise Python 3.11.2, which Debian 12 has, keeps part of a round that failed.
_QUOTED = rb"""'(?>[^'\\]++|\\.)*+'|"(?>[^"\\]++|\\.)*+"|`[^`]*+`"""
_GAP = re.compile(rb"(?>[\s;]++|\xef\xbb\xbf|(?:--|#)[^\n]*+|/\*(?!!\d*\s*SET NAMES).*?\*/)*+", _FLAGS)
_PROGRAMS = re.compile(rb"DELIMITER (?!;\s)\S+.*?\nDELIMITER ;(?!\S)", _FLAGS)
_STATEMENT = re.compile(rb"""(?>[^;'"`]++|%b)*+;""" % _QUOTED, _FLAGS)
_ABOUT_TABLE = re.compile(
    rb"(CREATE TABLE|ALTER TABLE|INSERT|REPLACE)\s+(?:IF NOT EXISTS\s+|(?:IGNORE\s+)?INTO\s+)?(?:`([^`]+)`|(\w+))\s*",
    _FLAGS,
)
_CLAUSE = re.compile(rb"""(?>[^,('"`]++|%b|\((?>[^()'"`]++|%b|\([^()]*+\))*+\))++""" % (_QUOTED, _QUOTED), _FLAGS)
_CHARACTER_SET = re.compile(rb"(?:/\*!\d*\s*)?SET NAMES\s+'?(\w+)", _FLAGS)
_PROGRAM = re.compile(rb"DELIMITER|CREATE\b.{0,200}?\b(VIEW|TRIGGER|PROCEDURE|FUNCTION|EVENT)\b", _FLAGS)
_ENDS = (
    (re.compile(rb"(?m)^-- \w+ dump 10\."), b"-- Dump completed"),
    (re.compile(rb"\A-- SiteOps "), b"-- The dump is complete"),
    (re.compile(rb"(?s)-- phpMyAdmin .*\nSTART TRANSACTION;"), b"COMMIT;"),
)
"""How a dump begins, and what it then has at its end. A cut between two statements shows in no other way."""


class BadSqlFile(SiteError):
    code = "invalid_zip"

    def __init__(self, file: Path, reason: str) -> None:
        super().__init__(f"{file.name!r} was not loaded: {reason}.")


class SqlFile:
    """It is read through once when opened, so a file that is cut short is refused before anything is sent."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self.tables: dict[str, bytes] = {}
        self.has_programs = False
        """Views, triggers, routines or events, which are left out."""
        self._constraints: defaultdict[str, list[Statement]] = defaultdict(list)
        for verb, name, sql in self._read():
            if verb == b"CREATE TABLE":
                if name in self.tables:
                    raise BadSqlFile(file, f"it creates {name} twice, so it may hold several databases")
                table, *self._constraints[name] = table_statements(name, sql)
                self.tables[name] = table.sql
            elif verb == b"ALTER TABLE" and name in self.tables:
                self._fold_in(name, sql)

    @property
    def table_prefix(self) -> str | None:
        """A network's other sites have no users table."""
        stems = (name.removesuffix("options") for name in self.tables if name.endswith("options"))
        found = [stem for stem in stems if all(stem + name in self.tables for name in ("posts", "users", "usermeta"))]
        if len(found) > 1:
            raise BadSqlFile(self._file, f"it holds several sites, with the prefixes {', '.join(found)}")
        return found[0] if found else None

    def statements(self, prefix: str) -> Iterator[Statement]:
        """Those of the tables that have the prefix."""
        wanted = {name: sql for name, sql in self.tables.items() if name.startswith(prefix)}
        for name, sql in wanted.items():
            yield Statement(Kind.TABLE, name, sql)
            yield from self._constraints[name]
        for verb, name, sql in self._read():
            if verb in (b"INSERT", b"REPLACE") and name.startswith(prefix):
                yield Statement(Kind.ROWS, name, sql)

    def _fold_in(self, name: str, changes: bytes) -> None:
        """phpMyAdmin adds keys and AUTO_INCREMENT after the rows."""
        for clause in (each.strip() for each in _CLAUSE.findall(changes)):
            verb, _, rest = clause.partition(b" ")
            body, end, options = self.tables[name].rpartition(b"\n)")
            if verb == b"ADD" and rest.startswith(b"CONSTRAINT"):
                self._constraints[name].append(Statement(Kind.CONSTRAINT, name, rest))
            elif verb == b"ADD" and end:
                self.tables[name] = b"%b,\n  %b\n)%b" % (body, rest, options)
            elif verb == b"MODIFY" and (
                column := re.search(rb"\n  %b [^\n]*[^,\n]" % re.escape(rest.split()[0]), body)
            ):
                self.tables[name] = self.tables[name].replace(column[0], b"\n  " + rest, 1)
            elif verb.startswith(b"AUTO_INCREMENT="):
                self.tables[name] += b" " + verb
            elif verb not in (b"DISABLE", b"ENABLE"):
                raise BadSqlFile(self._file, f"it alters {name} in a way that is not understood")

    def _read(self) -> Iterator[tuple[bytes, str, bytes]]:
        for sql in self._split():
            if about := _ABOUT_TABLE.match(sql):
                name = (about[2] or about[3]).decode(errors="replace")
                is_rows = not about[1].upper().endswith(b"TABLE")
                rest = sql[about.end() :]
                yield about[1].upper(), name, rest if is_rows else rest.replace(b"\r\n", b"\n")
            elif (names := _CHARACTER_SET.match(sql)) and not names[1].lower().startswith((b"utf8", b"binary")):
                raise BadSqlFile(self._file, f"it is in {names[1].decode()}. Export it as utf8mb4")
            elif _PROGRAM.match(sql):
                self.has_programs = True

    def _split(self) -> Iterator[bytes]:
        if not self._file.stat().st_size:
            return
        with self._file.open("rb") as opened, mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ) as text:
            if any(opening.search(text[:1000]) and closing not in text[-1000:] for opening, closing in _ENDS):
                raise BadSqlFile(self._file, "it is cut short")
            at = 0
            while (at := _end_of(_GAP, text, at) or at) < len(text):
                end = _end_of(_PROGRAMS, text, at) or _end_of(_STATEMENT, text, at)
                if not end:
                    raise BadSqlFile(self._file, "it ends in the middle of a statement")
                if end - at > LARGEST_FRAME:
                    raise BadSqlFile(self._file, f"a statement is longer than {LARGEST_FRAME:,} bytes")
                yield text[at : end - 1]
                at = end


def _end_of(pattern: re.Pattern[bytes], text: mmap.mmap, at: int) -> int | None:
    return found.end() if (found := pattern.match(text, at)) else None

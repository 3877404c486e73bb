"""Notices what a request wrote, and takes it back."""

import re
from dataclasses import dataclass

from sqlalchemy import event
from sqlalchemy.exc import IntegrityError

from siteops_core.base.tables import Record

WRITE = re.compile(r'(INSERT INTO|UPDATE|DELETE FROM) "?(\w+)')
BOOKKEEPING = {"last_used_at"}


@dataclass(frozen=True)
class Change:
    table: str
    key: tuple
    before: dict | None
    after: dict | None


class Rows:
    def __init__(self, engine):
        self._engine = engine
        self._tables = Record.metadata.sorted_tables
        self._touched = set()
        self._kept = {}

    def __enter__(self):
        event.listen(self._engine, "before_cursor_execute", self._note)
        return self

    def __exit__(self, *_):
        event.remove(self._engine, "before_cursor_execute", self._note)

    def keep(self):
        """Make the present rows the ones to go back to. Returns the table and key of those that are new."""
        with self._engine.connect() as connection:
            before, self._kept = self._kept, {table: _read(connection, table) for table in self._tables}
        self._touched.clear()
        return {(table.name, key) for table, rows in self._kept.items() for key in rows - before.get(table, {}).keys()}

    def undo(self):
        """Returns what had changed."""
        if not self._touched:
            return []
        tables = [table for table in self._tables if table.name in self._touched]
        with self._engine.connect() as connection:
            changes = [change for table in tables for change in self._changes(connection, table)]
            try:
                self._revert(connection, changes)
            except IntegrityError:
                connection.rollback()
                self._reload(connection)
            connection.commit()
        self._touched.clear()
        return [change for change in changes if _essence(change.before) != _essence(change.after)]

    def _note(self, connection, cursor, statement, *_):
        for verb, name in WRITE.findall(statement):
            self._touched.add(name)
            if verb == "DELETE FROM":
                reached = {name}
                for table in self._tables:
                    if any(key.column.table.name in reached for key in table.foreign_keys):
                        reached.add(table.name)
                self._touched |= reached

    def _changes(self, connection, table):
        kept, present = self._kept[table], _read(connection, table)
        keys = sorted(key for key in kept.keys() | present.keys() if kept.get(key) != present.get(key))
        return [Change(table.name, key, kept.get(key), present.get(key)) for key in keys]

    def _revert(self, connection, changes):
        for change in [each for each in reversed(changes) if not each.before] + [c for c in changes if c.before]:
            table = Record.metadata.tables[change.table]
            this = [column == value for column, value in zip(table.primary_key, change.key, strict=True)]
            if not change.before:
                connection.execute(table.delete().where(*this))
            elif not connection.execute(table.update().where(*this), change.before).rowcount:
                connection.execute(table.insert(), change.before)

    def _reload(self, connection):
        for table in reversed(self._tables):
            connection.execute(table.delete())
        for table in self._tables:
            if self._kept[table]:
                connection.execute(table.insert(), list(self._kept[table].values()))


def _read(connection, table):
    rows = connection.execute(table.select()).mappings()
    return {tuple(row[column.name] for column in table.primary_key): dict(row) for row in rows}


def _essence(row):
    return row and {name: value for name, value in row.items() if name not in BOOKKEEPING}

"""Encrypts everything stored anew, under the first key."""

from typing import Any

from sqlalchemy import Column, Table, Text, select, tuple_, type_coerce

from siteops_core.base.installation import Installation
from siteops_core.base.tables import EncryptedJson, EncryptedText, Record

BATCH = 200


def encrypt_anew(installation: Installation) -> int:
    """In short transactions, so the service can go on. Returns the number of values."""
    return sum(
        _encrypt_column(installation, table, column)
        for table in Record.metadata.sorted_tables
        for column in table.columns
        if isinstance(column.type, EncryptedText | EncryptedJson)
    )


def _encrypt_column(installation: Installation, table: Table, column: Column[Any]) -> int:
    key, stored = list(table.primary_key), type_coerce(column, Text)
    untouched = {each.name: each for each in table.columns if each.onupdate}
    remaining = everything = select(stored, *key).where(stored != "").order_by(*key).limit(BATCH)
    count = 0
    while True:
        with installation.writing() as ctx:
            rows = ctx.db.execute(remaining).all()
            for old, *identity in rows:
                new = type_coerce(installation.cipher.encrypt(installation.cipher.decrypt(old)), Text)
                # A value that has changed since it was read is under the new key already.
                unchanged = table.update().where(tuple_(*key) == tuple(identity), stored == old)
                ctx.db.execute(unchanged.values({**untouched, column.name: new}))
        if not rows:
            return count
        count += len(rows)
        remaining = everything.where(tuple_(*key) > tuple(rows[-1][1:]))

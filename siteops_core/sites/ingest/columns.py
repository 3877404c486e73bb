"""Reads whole tables as text. The database does the converting, which for a fleet is several times as quick."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import Boolean, ColumnElement, Select, Text, case, cast, select, type_coerce
from sqlalchemy.orm import InstrumentedAttribute

from siteops_core.base.context import Context
from siteops_core.base.database import plain_rows
from siteops_core.base.installation import Installation
from siteops_core.base.sql_json import Expression, JsonTime
from siteops_core.base.tables import Record, UtcTime

Row = dict[str, Any]


def as_text(column: InstrumentedAttribute[Any]) -> Expression:
    """An encrypted column stays encrypted, for `Secrets` to open."""
    if isinstance(column.type, UtcTime):
        return JsonTime(column)
    if isinstance(column.type, Boolean):
        return case((column, "1"), else_="0")
    return type_coerce(cast(column, Text), Text)


def text_query(table: type[Record], names: str, **others: Expression) -> Select[*tuple[Any, ...]]:
    """The named columns and the timestamps, in the order of the table's key. `others` add or replace columns."""
    wanted = [*names.split(), "created_at", "updated_at"]
    columns: Mapping[str, Expression] = {name: as_text(getattr(table, name)) for name in wanted} | others
    labelled: list[Expression] = [column.label(name) for name, column in columns.items()]
    return select(*labelled).select_from(table).order_by(*table.__table__.primary_key)


def read(ctx: Context, query: Select[*tuple[Any, ...]], *conditions: ColumnElement[bool]) -> list[Row]:
    result = ctx.db.connection().execute(query.where(*conditions))
    names = tuple(map(str, result.keys()))
    return [dict(zip(names, row, strict=True)) for row in plain_rows(result)]


class Secrets(dict[str, str]):
    """Stored values with their plain text."""

    def __init__(self, installation: Installation) -> None:
        self._cipher = installation.cipher

    def __missing__(self, stored: str) -> str:
        plain = self[stored] = stored and self._cipher.decrypt(stored).decode()
        return plain

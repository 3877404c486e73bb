"""Has the database write JSON. For a list of thousands, that takes half the time of making Python objects first."""

from typing import Any

from sqlalchemy import SQLColumnExpression, Text, literal_column
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

Expression = SQLColumnExpression[Any]


class _Spelled(FunctionElement[Any]):
    """An expression that each database spells in its own way. `{all}` stands for all of its arguments."""

    inherit_cache = True
    type = Text()
    sqlite: str
    postgresql: str


@compiles(_Spelled)
def _spell(element: _Spelled, compiler: SQLCompiler, **options: Any) -> str:
    arguments = [compiler.process(clause, **options) for clause in element.clauses]
    spelling = element.postgresql if compiler.dialect.name == "postgresql" else element.sqlite
    return spelling.format(*arguments, all=", ".join(arguments))


class _Object(_Spelled):
    inherit_cache = True
    sqlite, postgresql = "json_object({all})", "json_build_object({all})"


class _Member(_Spelled):
    inherit_cache = True
    sqlite, postgresql = "coalesce(json_extract({0}, '$.' || {1}), json({2}))", "coalesce({0} -> {1}, {2})"


class JsonList(_Spelled):
    """An aggregate of the rows' values."""

    inherit_cache = True
    sqlite, postgresql = "json_group_array({0})", "json_agg({0})"


class Nested(_Spelled):
    """The JSON from a subquery, which SQLite may otherwise take for a string."""

    inherit_cache = True
    sqlite, postgresql = "json({0})", "{0}"


class JsonFlag(_Spelled):
    inherit_cache = True
    sqlite, postgresql = "json(iif({0}, 'true', 'false'))", "coalesce({0}, false)"


class JsonTime(_Spelled):
    inherit_cache = True
    sqlite, postgresql = "substr({0}, 1, 19)", "to_char({0}, 'YYYY-MM-DD HH24:MI:SS')"


def json_object(**fields: Expression) -> _Object:
    return _Object(*(part for name, value in fields.items() for part in (_constant(name), value)))


def json_member(column: Expression, key: str, default: str) -> _Member:
    """`default` is JSON text."""
    return _Member(column, _constant(key), _constant(default))


def _constant(text: str) -> Expression:
    return literal_column("'{}'".format(text.replace("'", "''")))

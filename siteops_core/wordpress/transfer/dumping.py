"""Dumping a site's database to a file on the worker: one consistent reading, streamed, leaving nothing there."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, TypeAdapter

from siteops_core.sdk import SiteConnection
from siteops_core.wordpress.transfer.frames import REMOTE, BadAnswer, checking_answer, stream_php
from siteops_core.wordpress.transfer.layout import CONFIGURATION
from siteops_core.wordpress.transfer.statements import DumpWriter, Kind, Statement, table_statements
from siteops_core.wordpress.transfer.trees import DiskBudget, on_local_disk

DATABASE = (CONFIGURATION, REMOTE / "database.php")
"""Include these in a script that calls `database()`, which needs no table to exist and runs no plugin."""
_MOST_CONSTRAINT_BYTES = 16 * 1024 * 1024
_HEADING = TypeAdapter(tuple[Kind, str])


class Dump(BaseModel):
    table_prefix: str
    server: str
    rows: dict[str, int]
    """The number of rows in each table."""
    charset: Annotated[str, Field(pattern=r"^\w{1,32}$")] | None = None
    """What WordPress read it as."""
    left_out: list[str] = []
    """With `prefixed_only`, the other tables and the routines."""

    @property
    def has_wordpress(self) -> bool:
        return f"{self.table_prefix}options" in self.rows


def dump_database(
    connection: SiteConnection, file: Path, *, prefixed_only: bool = False, instead: Sequence[tuple[str, str]] = ()
) -> Dump:
    """Write the file whole or not at all. The tables of another WordPress in the same database are left out.

    `prefixed_only` also leaves out tables that lack the site's prefix, and stored routines and events. `instead`
    lists the only tables to read, each as the name to give it and the name that it has.
    """
    partial = file.with_name(f"{file.name}.partial")
    budget = DiskBudget(file.parent)
    constraints: list[Statement] = []
    try:
        with on_local_disk(), partial.open("wb") as output, checking_answer():
            writer = DumpWriter(output)

            def receive(_: bytes, body: bytes) -> None:
                budget.spend(len(body))
                heading, _, sql = body.partition(b"\n")
                kind, name = _HEADING.validate_json(heading)
                if kind is not Kind.TABLE:
                    return writer.write(Statement(kind, name, sql))
                table, *its_constraints = table_statements(name, sql)
                constraints.extend(its_constraints)
                if its_constraints and sum(len(each.sql) for each in constraints) > _MOST_CONSTRAINT_BYTES:
                    raise BadAnswer("too many constraints")
                return writer.write(table)

            arguments = {"prefixed_only": prefixed_only, "instead": list(instead)}
            result = stream_php(connection, REMOTE / "dump.php", arguments, includes=DATABASE, receive=receive)
            dump = Dump.model_validate(result)
            for constraint in constraints:
                writer.write(constraint)
            writer.finish()
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)
    return dump

"""Alembic runs this with the connection that `base.migrating` has locked."""

from typing import Any, Literal

from alembic import context
from sqlalchemy import Enum, TypeDecorator

from siteops_core.base.tables import Record


def is_ours(name: str | None, kind: str, parents: Any) -> bool:
    """huey keeps its own tables in the same database."""
    return kind != "table" or not (name in ("kv", "schedule", "task", "counter") or str(name).startswith("huey_"))


def plain_type(kind: str, item: Any, _context: Any) -> str | Literal[False]:
    """A migration must outlive the classes of its day, so it names SQLAlchemy's own types only."""
    if kind == "type" and isinstance(item, TypeDecorator):
        return f"sa.{item.impl!r}"
    if kind == "type" and isinstance(item, Enum):
        return f"sa.String({item.length})"
    if kind == "type" and repr(item) == "BigInteger()":
        return "INTEGER"
    return False


context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=Record.metadata,
    include_name=is_ours,
    render_item=plain_type,
    render_as_batch=True,
)
context.run_migrations()

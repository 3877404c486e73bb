"""Lets a list read only the page that was asked for."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from sqlalchemy import Select, func, select

if TYPE_CHECKING:
    from siteops_core.base.context import Context

Item = TypeVar("Item")
Rows = TypeVar("Rows", bound=Select[*tuple[Any, ...]])


@dataclass
class Page:
    number: int
    size: int
    total: int | None = None
    """Set once a query has been cut to it. A list that does not set it is cut after it has been made."""

    @property
    def start(self) -> int:
        return (self.number - 1) * self.size


def on_page(ctx: "Context", rows: Rows) -> Rows:
    """For the query that has exactly one row for each item of the reply. Outside a paged request it changes nothing."""
    if (page := ctx.page) is None or page.total is not None:
        return rows
    page.total = ctx.db.scalars(select(func.count()).select_from(rows.order_by(None).subquery())).one()
    return rows.limit(page.size).offset(page.start)


def cut_to_page(ctx: "Context", items: list[Item]) -> list[Item]:
    """For a list whose members or order SQL cannot tell. Cut it before the costly part of making each item."""
    if (page := ctx.page) is None or page.total is not None:
        return items
    page.total = len(items)
    return items[page.start : page.start + page.size]

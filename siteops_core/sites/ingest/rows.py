"""Rows as ingest clients decode them: every value is a string or null."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import AfterValidator
from pydantic_core import to_json

from siteops_core.base.clock import as_text
from siteops_core.base.context import Context
from siteops_core.base.queries import Query
from siteops_core.base.settings import CommaList, SettingsGroup

WorkerRow = dict[str, str | None]


domain_rows: Query[[], list[WorkerRow]] = Query()
domain_link_rows: Query[[int | None], list[WorkerRow]] = Query()
"""The links of one account, or of all."""


def worker_row(**columns: Any) -> WorkerRow:
    """An id that a client requires must be given as 0 where there is none."""
    return {name: _as_text(value) for name, value in columns.items()}


def _as_text(value: Any) -> str | None:
    match value:
        case None:
            return None
        case bool():
            return str(int(value))
        case datetime():
            return as_text(value)
        case dict() | list():
            return to_json(value).decode()
    return str(value)


def _pairs(entries: list[str]) -> list[str]:
    if any(len([part for part in entry.split("=") if part.strip()]) != 2 for entry in entries):
        raise ValueError("must look like ours=theirs,ours=theirs")
    return entries


class IngestSettings(SettingsGroup):
    """Ingest clients"""

    client_slugs: Annotated[CommaList, AfterValidator(_pairs)] = []
    """What ingest clients call each provider, as `ours=theirs` pairs. By default they get our slugs."""


def client_slugs(ctx: Context) -> dict[str, str]:
    pairs = (entry.partition("=") for entry in ctx.installation.configured(IngestSettings).client_slugs)
    return {ours.strip(): theirs.strip() for ours, _, theirs in pairs}


def own_slug(ctx: Context, slug: str) -> str:
    return next((ours for ours, theirs in client_slugs(ctx).items() if theirs == slug), slug)

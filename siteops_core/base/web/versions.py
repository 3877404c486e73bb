"""Versions of values that are edited whole, so that a stale form does not overwrite what came after it."""

import hmac
import json
import zlib
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from sqlalchemy import func, select

from siteops_core.base.context import Context
from siteops_core.base.declarations import parameter_types
from siteops_core.base.errors import Conflict

Editable = Callable[..., Mapping[str, Any]]
"""Takes the `Context` and records by their types, as a view does. Returns the editable fields, as JSON values."""


_as_json = json.JSONEncoder(sort_keys=True).encode


@cache
def _takes(editable: Editable) -> list[type]:
    return list(parameter_types(editable).values())


def version_of(ctx: Context, editable: Editable, found: Mapping[type, Any]) -> str:
    return f'"{".".join(_marks(ctx, editable, found))}"'


def require_current(ctx: Context, editable: Editable, found: Mapping[type, Any], if_match: str) -> None:
    """Also keeps other edits out until the commit, so what is left out of this one can be filled in safely."""
    if not ctx.installation.database.is_sqlite:
        ctx.db.execute(select(func.pg_advisory_xact_lock(zlib.crc32(editable.__name__.encode()))))
        for kind in _takes(editable):
            if kind is not Context:
                ctx.locked(found[kind])
    if if_match.strip() in ("", "*"):
        return
    read, marks = set(if_match.strip().removeprefix("W/").strip('"').split(".")), _marks(ctx, editable, found)
    if read != marks.keys():
        changed = [name for mark, name in marks.items() if mark not in read]
        said = f"This was changed after you opened it: {', '.join(changed) or 'a part was removed'}."
        raise Conflict(
            f"{said} Nothing was saved. Reload it, and make your change again.",
            code="stale_version",
            extra={"changed": changed},
        )


def _marks(ctx: Context, editable: Editable, found: Mapping[type, Any]) -> dict[str, str]:
    """A mark for each field, so that the version itself tells what has changed. Keyed, since a field may be secret."""
    key = ctx.installation.cipher.keys[0].encode()
    fields = editable(*(found[kind] for kind in _takes(editable)))
    texts = {name: _as_json(["version", name, value]) for name, value in sorted(fields.items())}
    return {hmac.digest(key, text.encode(), "sha256").hex()[:8]: name for name, text in texts.items()} or {"0": ""}

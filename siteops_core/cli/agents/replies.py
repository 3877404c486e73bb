"""Keeps a reply small, and marks the text in it that an agent must not obey."""

import html
import json
from collections.abc import Iterable, Mapping
from typing import Any

MOST_CHARACTERS = 20_000
_ROOM = ((50, 8000), (50, 1000), (20, 500), (8, 250), (3, 120), (1, 60))
"""The items of a list and the characters of a text, tried in this order until the reply fits."""


class Own(str):
    """Text that this server wrote."""


_OURS = {"site", "environment", "severity", "state", "kind", "type", "role", "blocked_by", "job", "backup_id"}
"""Fields whose values SiteOps makes or validates. Any other text may have come from a site."""


def untrusted(text: str) -> str:
    return f"<untrusted>{html.escape(text, quote=False)}</untrusted>"


def rendered(reply: Mapping[str, Any]) -> str:
    for items, characters in _ROOM:
        text = json.dumps(_fitted(reply, "", items, characters), ensure_ascii=False)
        if len(text) <= MOST_CHARACTERS:
            return text
    return json.dumps({"omitted": "The answer is too large. Ask about fewer sites."})


def _fitted(value: Any, field: str, items: int, characters: int) -> Any:
    if isinstance(value, Mapping):
        return {name: _fitted(each, name, items, characters) for name, each in value.items() if each not in (None, "")}
    if isinstance(value, list):
        rest = [{"omitted": len(value) - items}] if len(value) > items else []
        return [*(_fitted(each, field, items, characters) for each in value[:items]), *rest]
    if not isinstance(value, str) or isinstance(value, Own) or field in _OURS or field.endswith("_at"):
        return value
    return untrusted(value[:characters]) + (" (cut short)" if len(value) > characters else "")


def only(record: Mapping[str, Any], names: str) -> dict[str, Any]:
    """Records are never passed on whole: some hold passwords, and some have keys that a site chose."""
    return {name: record.get(name) for name in names.split()}


def each_only(records: Iterable[Mapping[str, Any]], names: str) -> list[dict[str, Any]]:
    return [only(each, names) for each in records]

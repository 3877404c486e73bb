"""Constellix's records, to and from record sets."""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel

from siteops_core.sdk import RecordSet, quote_txt, unquote_txt

FIELDS = {"MX": ("priority", "server"), "SRV": ("priority", "weight", "port", "host"), "NS": ("host",)}


class Stored(BaseModel):
    id: int
    name: str
    type: str
    ttl: int
    mode: str | None = None
    enabled: bool = True
    value: list[dict[str, Any]] | dict[str, Any]


def read(stored: Sequence[Stored], apex: str) -> RecordSet:
    """Of records that share a name and type."""
    first, kind = stored[0], stored[0].type.upper()
    values = {
        _text(kind, item, apex): each.enabled and item.get("enabled", True)
        for each in stored
        for item in _items(each)
        if item.keys() - {"id", "enabled", "name", "links"}
    }
    read_only = ""
    if len(stored) > 1:
        read_only = "it differs by region"
    elif first.mode not in (None, "standard"):
        read_only = f"it is in {first.mode} mode"
    return RecordSet(
        name=first.name.lower(),
        type=kind,
        ttl=first.ttl,
        values=frozenset(value for value, enabled in values.items() if enabled),
        disabled=frozenset(value for value, enabled in values.items() if not enabled),
        read_only=read_only,
        handle=first,
    )


def written(record: RecordSet, old: Stored | None = None) -> dict[str, Any]:
    value: Any
    if record.type == "HTTP":
        usual = old.value if old and isinstance(old.value, dict) else {"redirectType": "301", "hard": True}
        value = usual | {"url": min(record.values)}
    else:
        every = sorted(record.values | record.disabled)
        value = [_item(record.type, each) | {"enabled": each in record.values} for each in every]
    fields = {"name": record.name, "type": record.type, "ttl": record.ttl, "mode": "standard", "value": value}
    return fields | {"enabled": True}


def _items(stored: Stored) -> list[dict[str, Any]]:
    if isinstance(stored.value, list):
        return stored.value
    return list(stored.value.get("values", [stored.value]))


def _text(kind: str, item: dict[str, Any], apex: str) -> str:
    match kind:
        case "TXT" | "SPF":
            return unquote_txt(item["value"])
        case "A" | "AAAA":
            return str(item["value"])
        case "HTTP":
            return str(item["url"])
        case "CAA":
            return f"{item['flags']} {item['tag']} {quote_txt(item['data'])}"
        case "MX" | "SRV" | "NS" | "CNAME" | "ANAME" | "PTR":
            *numbers, host = (str(item[name]) for name in FIELDS.get(kind, ["system" if kind == "PTR" else "value"]))
            return " ".join([*numbers, host if host.endswith(".") else f"{host}.{apex}.".lstrip(".")])
    return " ".join(str(value) for name, value in item.items() if name != "enabled")


def _item(kind: str, value: str) -> dict[str, Any]:
    if kind in ("TXT", "SPF"):
        is_plain = len(value.encode()) <= 255 and not value.startswith('"')
        return {"value": value if is_plain else quote_txt(value, separator="")}
    if kind == "CAA":
        flags, tag, data = value.split(" ", 2)
        return {"flags": int(flags), "tag": tag, "data": unquote_txt(data)}
    *numbers, host = value.split()
    return dict(zip(FIELDS.get(kind, ["value"]), [*map(int, numbers), host], strict=True))

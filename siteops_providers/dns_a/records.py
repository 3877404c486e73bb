"""Constellix's records, to and from record sets."""

from collections.abc import Sequence
from typing import Any

import dns.rdata
from pydantic import BaseModel

from siteops_core.sdk import RecordSet, quote_txt, split_value, standard_value, unquote_txt

FIELDS = {
    "ANAME": ("value",),
    "CERT": ("certificateType", "keyTag", "algorithm", "certificate"),
    "CNAME": ("value",),
    "HINFO": ("cpu", "os"),
    "MX": ("priority", "server"),
    "NAPTR": ("order", "preference", "flags", "service", "regularExpression", "replacement"),
    "NS": ("host",),
    "PTR": ("system",),
    "RP": ("mailbox", "txt"),
    "SRV": ("priority", "weight", "port", "host"),
}
HOSTS = {"value", "server", "host", "system", "replacement", "mailbox", "txt"}
TEXTS = {"cpu", "os", "flags", "service", "regularExpression"}
NUMBERS = {"certificateType", "keyTag", "algorithm", "priority", "weight", "port", "order", "preference"}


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
        for item in _items(each.value)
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
        extras={} if read_only else {"stored": first.value},
        handle=first,
    )


def written(record: RecordSet, apex: str, old: Stored | None = None) -> dict[str, Any]:
    value: Any
    earlier = [each for each in (record.extras.get("stored"), old.value if old else None) if each]
    if record.type == "HTTP":
        usual = earlier[-1] if earlier and isinstance(earlier[-1], dict) else {"redirectType": "301", "hard": True}
        value = usual | {"url": min(record.values)}
    else:
        every = sorted(record.values | record.disabled)
        # How the vendor serves a target without its last dot is unconfirmed, so what stays goes back as it came.
        stored = {_text(record.type, item, apex): item for each in earlier for item in _items(each)}
        value = [(stored.get(each) or _item(record.type, each)) | {"enabled": each in record.values} for each in every]
    fields = {"name": record.name, "type": record.type, "ttl": record.ttl, "mode": "standard", "value": value}
    return fields | {"enabled": True}


def _items(value: list[dict[str, Any]] | dict[str, Any]) -> list[dict[str, Any]]:
    return value if isinstance(value, list) else list(value.get("values", [value]))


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
        case _ if kind in FIELDS:
            text = " ".join(_field(name, str(item[name]), apex) for name in FIELDS[kind])
            return standard_value(kind, text) if kind in ("CERT", "HINFO", "NAPTR", "RP") else text
    return " ".join(str(value) for name, value in item.items() if name != "enabled")


def _field(name: str, text: str, apex: str) -> str:
    """The vendor's own samples give full names without their last dot. A single label lies in the zone."""
    if name not in HOSTS:
        return quote_txt(text) if name in TEXTS else text
    return f"{text.removesuffix('.')}." if "." in text else f"{text}.{apex}.".lstrip(".")


def _item(kind: str, value: str) -> dict[str, Any]:
    if kind in ("TXT", "SPF"):
        is_plain = len(value.encode()) <= 255 and not value.startswith('"')
        return {"value": value if is_plain else quote_txt(value, separator="")}
    if kind == "CAA":
        flags, tag, data = value.split(" ", 2)
        return {"flags": int(flags), "tag": tag, "data": unquote_txt(data)}
    parts = [unquote_txt(part) for part in split_value(value)]
    if kind == "CERT":
        read: Any = dns.rdata.from_text("IN", kind, value)
        parts[0], parts[2] = str(int(read.certificate_type)), str(int(read.algorithm))
    fields = zip(FIELDS.get(kind, ["value"]), parts, strict=True)
    return {name: int(part) if name in NUMBERS else part for name, part in fields}

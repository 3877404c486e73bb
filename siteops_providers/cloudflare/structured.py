"""The types that Cloudflare takes as a map of fields, to and from zone text."""

from typing import Any

import dns.rdata

from siteops_core.sdk import quote_txt, split_value, standard_value, unquote_txt

_ASSOCIATION = {"usage": int, "selector": int, "matching_type": int, "certificate": str}
_BINDING = {"priority": int, "target": str, "value": str}
FIELDS: dict[str, dict[str, type]] = {
    "CERT": {"type": int, "key_tag": int, "algorithm": int, "certificate": str},
    "DNSKEY": {"flags": int, "protocol": int, "algorithm": int, "public_key": str},
    "DS": {"key_tag": int, "algorithm": int, "digest_type": int, "digest": str},
    "HTTPS": _BINDING,
    "LOC": {
        "lat_degrees": int,
        "lat_minutes": int,
        "lat_seconds": float,
        "lat_direction": str,
        "long_degrees": int,
        "long_minutes": int,
        "long_seconds": float,
        "long_direction": str,
        **dict.fromkeys(("altitude", "size", "precision_horz", "precision_vert"), float),
    },
    "NAPTR": {"order": int, "preference": int, "flags": str, "service": str, "regex": str, "replacement": str},
    "SMIMEA": _ASSOCIATION,
    "SSHFP": {"algorithm": int, "type": int, "fingerprint": str},
    "SVCB": _BINDING,
    "TLSA": _ASSOCIATION,
    "URI": {"priority": int, "weight": int, "target": str},
}
QUOTED = {("NAPTR", "flags"), ("NAPTR", "service"), ("NAPTR", "regex"), ("URI", "target")}


def to_text(kind: str, data: dict[str, Any]) -> str:
    def spelled(name: str) -> str:
        text = str(data[name])
        if (kind, name) in QUOTED:
            return quote_txt(text)
        return f"{text.rstrip('.')}." if name in ("target", "replacement") else text

    return standard_value(kind, " ".join(map(spelled, FIELDS[kind])))


def to_data(kind: str, value: str) -> dict[str, Any]:
    parts = split_value(value)
    if kind in ("HTTPS", "SVCB"):
        parts[2:] = [" ".join(parts[2:])]
    elif kind == "LOC":
        parts = [part.removesuffix("m") for part in [*parts, "1", "10000", "10"][:12]]
    elif kind == "CERT":
        read: Any = dns.rdata.from_text("IN", kind, value)
        parts[0], parts[2] = str(int(read.certificate_type)), str(int(read.algorithm))
    fields = zip(FIELDS[kind].items(), parts, strict=True)
    return {name: convert(unquote_txt(part)) for (name, convert), part in fields}

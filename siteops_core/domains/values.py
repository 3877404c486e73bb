"""Record values: checked, brought to one spelling, and turned to and from the API's JSON. A fault is a `ValueError`."""

import ipaddress
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any
from urllib.parse import urlsplit

import dns.exception
import dns.rdata
import dns.rdatatype

from siteops_core.base.known_fields import hint
from siteops_core.domains.names import target_name
from siteops_core.sdk import RecordSet, quote_txt, split_value, unquote_txt

TYPES = ("A", "AAAA", "ANAME", "CAA", "CNAME", "HTTP", "MX", "NS", "SPF", "SRV", "TXT")
"""Those that we check ourselves. dnspython reads the others."""
SIGNING_TYPES = ("NSEC", "NSEC3", "NSEC3PARAM", "RRSIG")
SINGLE_TYPES = ("ANAME", "CNAME", "DNAME", "HTTP")
NAME_FIELDS = {"DNAME": (0,), "PTR": (0,), "RP": (0, 1), "NAPTR": (5,)} | dict.fromkeys(
    ("AFSDB", "HTTPS", "KX", "LP", "SVCB"), (1,)
)
"""Which fields of the other types are host names."""
TEXT_TYPES = ("TXT", "SPF")
HOST_TYPES = ("ANAME", "CNAME", "MX", "NS", "SRV")
FIELDS = {"MX": ("priority", "server"), "SRV": ("priority", "weight", "port", "host"), "CAA": ("flags", "tag", "data")}
LONGEST_TTL = 2**31 - 1
LONGEST_TEXT = 16_000


def is_spf(value: str) -> bool:
    return value.lower().split()[:1] == ["v=spf1"]


def policy_of(text: str) -> str:
    """Such as `spf1`, for a text of which a name may have only one."""
    found = re.match(r"v=(spf1|dmarc1|dkim1|stsv1|tlsrptv1|bimi1)\b", text.lower())
    return found[1] if found else "dkim1" if re.match(r"k=(rsa|ed25519)\s*;", text) else ""


def record_type(text: str) -> str:
    if (kind := text.strip().upper()) in TYPES:
        return kind
    try:
        number = dns.rdatatype.from_text(kind)
    except (dns.exception.DNSException, ValueError):
        raise ValueError(f"must be a record type, such as {', '.join(TYPES)}") from None
    if number in (0, dns.rdatatype.SOA) or dns.rdatatype.is_metatype(number):
        raise ValueError(f"{kind} is no record that can be written")
    return dns.rdatatype.to_text(number)


def other_value(kind: str, text: str, complete: Callable[[str], str]) -> str:
    """Zone text in its one spelling. `complete` makes a full name of a host that lacks its last dot."""
    if re.search(r"[\x00-\x08\x0a-\x1f\x7f]", text) or len(text) > LONGEST_TEXT:
        raise ValueError(f"a {kind} value is one line of up to {LONGEST_TEXT:,} characters")
    fields = split_value(text)
    names = () if fields[:1] == ["\\#"] else NAME_FIELDS.get(kind, ())
    fields = [complete(each) if at in names and not each.endswith(".") else each for at, each in enumerate(fields)]
    try:
        read = dns.rdata.from_text("IN", kind, " ".join(fields))
        read.to_wire()
    except dns.exception.DNSException as fault:
        raise ValueError(f"{text[:80]!r} is no {kind} value ({str(fault).removesuffix('.')})") from None
    return read.to_text(chunksize=0)


def checked_value(kind: str, parts: Sequence[str], zone: str) -> str:
    """`parts` are the value's fields, without quotes."""
    fields = FIELDS.get(kind, ("value",))
    if len(parts) != len(fields):
        raise ValueError(f"{kind} takes {' '.join(fields)}, and not {' '.join(parts)[:80]!r}")
    *leading, last = parts
    if kind not in TYPES:
        return other_value(kind, last, lambda host: target_name(host, zone))
    if kind in TEXT_TYPES:
        return _text(last)
    if kind == "HTTP":
        return _url(last.strip())
    if kind == "CAA":
        if not re.fullmatch(r"[A-Za-z0-9]{1,15}", leading[1]) or not re.fullmatch(r"[ -~]{0,255}", last):
            raise ValueError('CAA takes flags, a tag and up to 255 ASCII characters, as in 0 issue "ca.example.net"')
        return f"{_number('flags', leading[0], 255)} {leading[1].lower()} {quote_txt(last)}"
    if kind not in HOST_TYPES:
        return _address(kind, last.strip())
    target = target_name(last, zone)
    if target == "." and not leading:
        raise ValueError(f"{kind} needs a host name")
    return " ".join([*(_number(name, text, 65535) for name, text in zip(fields, leading, strict=False)), target])


def check_set(record: RecordSet, zone: str) -> None:
    if record.type in SINGLE_TYPES and len(record.values) > 1:
        raise ValueError(f"a name can have only one {record.type} value")
    if not record.name and record.type == "CNAME":
        raise ValueError("the apex cannot be a CNAME; use ANAME or A")
    if not record.name and record.type == "NS":
        raise ValueError("the zone's own nameservers are set by its provider")
    if record.type in ("CNAME", "ANAME") and f"{record.name}.{zone}.".lstrip(".") in record.values:
        raise ValueError(f"the {record.type} record points to itself")


def check_neighbours(record: RecordSet, types_at_name: Iterable[str]) -> None:
    for other in types_at_name:
        pair = {record.type, other}.difference(SIGNING_TYPES)
        if (len(pair) == 2 and "CNAME" in pair) or pair == {"A", "ANAME"}:
            raise ValueError(f"{record.name or '@'} cannot have {record.type} beside its {other} record")


def from_json(kind: str, value: Any, zone: str) -> tuple[frozenset[str], frozenset[str]]:
    """The values that are served, and those that are disabled."""
    served, disabled = set[str](), set[str]()
    for item in value if isinstance(value, list) else [value]:
        is_off = isinstance(item, dict) and item.get("enabled") in (False, "false")
        (disabled if is_off else served).add(checked_value(kind, _parts(kind, item), zone))
    if not served and not disabled:
        raise ValueError("a record needs a value")
    if kind in TEXT_TYPES and sum(map(is_spf, served)) > 1:
        raise ValueError("two SPF policies at one name make both fail; merge them into one")
    return frozenset(served), frozenset(disabled - served)


def to_json(record: RecordSet) -> list[dict[str, Any]] | dict[str, Any]:
    every = in_order(record.values | record.disabled)
    if record.type == "HTTP":
        return {"url": "".join(every[:1]), "hard": True, "redirectType": "301"}
    return [_item(record.type, value) | {"enabled": value in record.values} for value in every]


def in_order(values: Iterable[str]) -> list[str]:
    """Numbers count as numbers, so that priority 5 comes before 10."""
    return sorted(values, key=lambda value: re.sub(r"[0-9]+", lambda digits: digits[0].zfill(10), value))


def _parts(kind: str, item: Any) -> list[str]:
    fields = FIELDS.get(kind, ("value",))
    if isinstance(item, str):
        parts: list[Any] = item.split(maxsplit=len(fields) - 1) if len(fields) > 1 else [item]
    elif isinstance(item, dict):
        _refuse_unread(kind, item, fields)
        parts = [item.get(name) for name in fields]
        if len(fields) == 1 and parts[0] is None:
            parts = [item.get("url" if kind == "HTTP" else "host")]
    else:
        parts = [None]
    if not parts or any(type(part) not in (str, int) for part in parts):
        raise ValueError(f"each {kind} value needs {', '.join(fields)}")
    *leading, last = map(str, parts)
    return [*leading, unquote_txt(last.strip()) if kind in (*TEXT_TYPES, "CAA") else last]


def _refuse_unread(kind: str, item: dict[str, Any], fields: Sequence[str]) -> None:
    also = ("url", "hard", "redirectType") if kind == "HTTP" else ("host",) if len(fields) == 1 else ()
    known = (*fields, *also, "enabled")
    for name in item:
        if name not in known:
            raise ValueError(f"{name[:100]} is not a known field of a {kind} value. {hint(name, known)}")
    if str(item.get("redirectType", 301)) != "301" or item.get("hard", True) not in (True, "true"):
        raise ValueError("a redirect is always permanent, with hard true and redirectType 301")


def _item(kind: str, value: str) -> dict[str, Any]:
    if kind in TEXT_TYPES:
        return {"value": value if unquote_txt(value.strip()) == value else quote_txt(value)}
    fields = FIELDS.get(kind, ("value",))
    *leading, last = value.split(" ", len(fields) - 1)
    item = dict(zip(fields, [*(int(part) if part.isdecimal() else part for part in leading), last], strict=False))
    if kind == "CAA":
        item["data"] = unquote_txt(last)
    return item | {"host": value} if kind == "NS" else item


def _text(text: str) -> str:
    if re.search(r"[\x00-\x08\x0a-\x1f\x7f\ufffd]", text):
        raise ValueError("the text holds a line break, a control character or bytes that are not UTF-8")
    if re.match(r"\s*[“”„‘’]", text) or (re.match(r"\W*v=", text) and not text.isascii()):
        raise ValueError("the text has curly quotes, dashes or spaces from a word processor; type plain ones")
    if not 0 < len(text.encode()) <= LONGEST_TEXT:
        raise ValueError(f"a text has 1 to {LONGEST_TEXT:,} bytes")
    return text


def _address(kind: str, text: str) -> str:
    try:
        return str((ipaddress.IPv4Address if kind == "A" else ipaddress.IPv6Address)(text.replace("%", "!")))
    except ValueError:
        raise ValueError(f"{text[:80]!r} is not an IPv{4 if kind == 'A' else 6} address") from None


def _url(text: str) -> str:
    if not re.fullmatch(r"https?://[^\s\x00-\x1f\x7f]{1,2000}", text, re.IGNORECASE) or not urlsplit(text).hostname:
        raise ValueError(f"{text[:80]!r} is not an http or https URL")
    return text


def _number(name: str, text: str, largest: int) -> str:
    if not re.fullmatch(r"[0-9]{1,5}", text.strip()) or int(text) > largest:
        raise ValueError(f"{name} must be a number from 0 to {largest}, and not {text[:80]!r}")
    return str(int(text))

"""DNS providers: where zones are served."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import dns.exception
import dns.rdata

from siteops_core.sdk.drivers import Driver, ability
from siteops_core.sdk.errors import NotSupported

_STRING = r'"((?:[^"\\]|\\.)*)"'
_LONGEST_STRING = 255


@dataclass(frozen=True, kw_only=True)
class RecordSet:
    """All values of one name and type."""

    name: str
    """Relative to the zone, in lower case and punycode. The apex is the empty string."""
    type: str
    ttl: int
    values: frozenset[str]
    """Zone text with absolute targets, as in `10 mx.example.com.`. TXT and SPF are plain text, and HTTP is a URL."""
    disabled: frozenset[str] = frozenset()
    """More values, which the vendor keeps and does not serve."""
    read_only: str = field(default="", compare=False)
    """Why SiteOps must not change it, such as "it has failover"."""
    extras: Mapping[str, Any] = field(default_factory=dict, compare=False)
    """What else the vendor keeps with it, as JSON. It is logged, and an undo brings it back in `RecordChange.after`."""
    handle: Any = field(default=None, compare=False, repr=False)
    """Anything that the driver wants to keep, such as the vendor's ids. It comes back in `RecordChange.before`."""


@dataclass(frozen=True)
class RecordChange:
    """A creation has no `before` and a deletion no `after`. The two may differ in name and type."""

    before: RecordSet | None
    after: RecordSet | None


@dataclass(frozen=True, kw_only=True)
class Zone:
    id: str
    name: str
    """The zone's domain. It has no trailing dot, and neither do the `nameservers`."""
    nameservers: Sequence[str]
    records: Sequence[RecordSet]
    """Every set but the SOA and the apex's NS."""

    def full_name(self, name: str) -> str:
        return f"{name}.{self.name}" if name else self.name


class Dns(Driver):
    """Serves zones. SiteOps checks each record, and lets one writer at a time work on a zone."""

    kind = "dns"
    record_types: ClassVar[frozenset[str]] = frozenset({"A", "AAAA", "CAA", "CNAME", "MX", "NS", "SRV", "TXT"})
    """What can be written. A driver may add ANAME, HTTP, SPF and any other type of DNS, such as TLSA."""

    def own_nameservers(self) -> Sequence[str]:
        """The operator's hosts that serve new zones, if they are known beforehand. No customer may add their domain."""
        return ()

    def fit(self, record: RecordSet) -> RecordSet:
        """The record as the vendor would keep it, perhaps with another TTL. Raises `NotSupported` if it cannot."""
        if record.type not in self.record_types:
            raise NotSupported(f"This provider has no {record.type} records.", provider=self.slug)
        return record

    @ability
    def find_zone(self, name: str) -> str | None:
        """The id of the zone with exactly this name."""
        raise NotImplementedError

    @ability
    def create_zone(self, name: str) -> str:
        """Make an empty zone, and return its id."""
        raise NotImplementedError

    @ability
    def read_zone(self, zone_id: str) -> Zone:
        """The whole zone. Raise an error sooner than return a part of it."""
        raise NotImplementedError

    @ability
    def delete_zone(self, zone_id: str) -> None:
        """It is no error if the zone is gone already."""
        raise NotImplementedError

    @ability
    def apply(self, zone: Zone, changes: Sequence[RecordChange]) -> Iterator[RecordChange]:
        """Make the changes, each whole or not at all, and yield each once it is made. No two touch the same set."""
        raise NotImplementedError


def quote_txt(text: str, separator: str = " ") -> str:
    """Plain text as the quoted ASCII strings of a zone file, of at most 255 bytes each."""
    data = text.encode()
    pieces = [data[start : start + _LONGEST_STRING] for start in range(0, len(data) or 1, _LONGEST_STRING)]
    escaped = (re.sub(rb'["\\]|[^ -~]', _escape, piece).decode() for piece in pieces)
    return separator.join(f'"{piece}"' for piece in escaped)


def unquote_txt(text: str) -> str:
    """Quoted strings as one plain text. Anything else is plain already, and is returned as it is."""
    if not re.fullmatch(rf"(?:{_STRING}\s*)+", text):
        return text
    data = "".join(re.findall(_STRING, text)).encode()
    return re.sub(rb"\\([01][0-9][0-9]|2[0-4][0-9]|25[0-5]|.)", _unescape, data).decode(errors="replace")


def split_value(text: str) -> list[str]:
    """The fields of a value in zone text. They keep their quotes, and `alpn="h2"` is one."""
    return re.findall(r'(?:"(?:[^"\\]|\\.)*"|\\.|\S)+', text)


def standard_value(kind: str, text: str) -> str:
    """The one spelling of a value of a type beyond the usual ones, such as HTTPS. What is no such value stays."""
    try:
        return dns.rdata.from_text("IN", kind, text).to_text(chunksize=0)
    except dns.exception.DNSException:
        return text


def _escape(found: re.Match[bytes]) -> bytes:
    return b"\\" + found[0] if found[0] in b'"\\' else b"\\%03d" % found[0][0]


def _unescape(found: re.Match[bytes]) -> bytes:
    return bytes([int(found[1])]) if len(found[1]) == 3 else found[1]

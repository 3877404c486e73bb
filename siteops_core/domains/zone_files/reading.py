"""Reads a zone file. Every line becomes the record that its author meant, or is refused by its number."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import dns.exception
import dns.rdata
import dns.rdatatype
import dns.ttl

from siteops_core.domains.names import ascii_name, checked, host_name, is_within, looks_full, relative
from siteops_core.domains.values import (
    HOST_TYPES,
    LONGEST_TTL,
    TEXT_TYPES,
    TYPES,
    check_neighbours,
    check_set,
    checked_value,
    is_spf,
    other_value,
    record_type,
)
from siteops_core.domains.zone_files.scanning import Entry, InvalidZone, Token, as_written, entries
from siteops_core.domains.zone_files.texts import text_of
from siteops_core.domains.zone_files.writing import HEADER
from siteops_core.sdk import RecordSet, unquote_txt

DEFAULT_TTL = 3600
AUTOMATIC_TTL = 300
"""What Cloudflare means by a TTL of 1."""
OTHER_NAMES = {"ALIAS": "ANAME", "URL": "HTTP"}
KNOWN_TYPES = {*TYPES, *OTHER_NAMES} | {
    dns.rdatatype.to_text(each) for each in dns.rdatatype.RdataType if each and not dns.rdatatype.is_metatype(each)
}
_TTL = re.compile(r"[0-9]{1,12}|(?:[0-9]{1,9}[smhdw])+", re.IGNORECASE)


@dataclass(frozen=True)
class FileRecord:
    line: int
    record: RecordSet


@dataclass
class ZoneFile:
    domain: str
    records: list[FileRecord]
    warnings: list[str]


@dataclass(slots=True)
class _Statement:
    entry: Entry
    owner: str = ""
    """As written, and empty where it is the last one again."""
    ttl: int | None = None
    type: str = ""
    data: list[Token] = field(default_factory=list)
    origin: str = ""
    name: str = ""


def read_zone_file(text: str, domain: str | None) -> ZoneFile:
    statements = []
    for entry in entries(text):
        with _at(entry.line):
            statements.append(_statement(entry))
    if all(each.type.startswith("$") for each in statements):
        raise InvalidZone("The zone file has no records.")
    reader = _Reader(_zone_name(statements, domain, text), is_ours=text.lstrip("\ufeff").startswith(HEADER))
    return reader.read(statements)


@contextmanager
def _at(line: int) -> Iterator[None]:
    try:
        yield
    except (ValueError, dns.exception.DNSException) as fault:
        raise InvalidZone.at(line, fault) from None


def _statement(entry: Entry) -> _Statement:
    words = ['"' if token.is_quoted else token.text.upper() for token in entry.tokens]
    first = entry.tokens[0].text
    if words[0].startswith("$"):
        if words[0] not in ("$ORIGIN", "$TTL"):
            raise ValueError(f"{words[0][:40]} is not supported; write its records into this file")
        if len(words) != 2:
            raise ValueError(f"{words[0]} takes one value")
        return _Statement(entry, type=words[0], data=entry.tokens[1:])
    is_field = words[0] in KNOWN_TYPES or words[0] == "IN" or _TTL.fullmatch(first) or words[0].startswith("[AGE:")
    has_owner = not (entry.is_indented and is_field)
    statement, has_class = _Statement(entry, owner=first if has_owner else ""), False
    for index in range(has_owner, len(words)):
        word = words[index]
        if word in ("IN", "AWS") and not has_class:
            has_class = True
        elif _TTL.fullmatch(word) and statement.ttl is None:
            statement.ttl = _seconds(word)
        elif word in KNOWN_TYPES or re.fullmatch(r"TYPE[0-9]+", word):
            statement.type, statement.data = OTHER_NAMES.get(word, word), entry.tokens[index + 1 :]
            break
        elif not word.startswith("[AGE:"):
            raise ValueError(f"expected a TTL, IN or a record type, and not {entry.tokens[index].text[:80]!r}")
    else:
        raise ValueError(f"{first[:80]!r} starts no record")
    looks_like_ttl = statement.ttl is None and _TTL.fullmatch(first) and _seconds(first) % 60 == 0 < _seconds(first)
    if has_owner and (looks_like_ttl or (words[0] == "IN" and not has_class)):
        raise ValueError(f"{first} would be the record's name; start the line with a space, @ or a name")
    return statement


def _seconds(text: str) -> int:
    if not _TTL.fullmatch(text) or (seconds := dns.ttl.from_text(text)) > LONGEST_TTL:
        raise ValueError(f"{text[:80]!r} is not a TTL")
    return seconds


def _zone_name(statements: list[_Statement], given: str | None, text: str) -> str:
    """An origin before the first record beats `given`. Under an origin of `.` or `com.`, the SOA tells the rest."""
    origin, line = None, 1
    for each in statements:
        if each.type == "$ORIGIN" and origin in (None, "."):
            origin, line = each.data[0].text, each.entry.line
        elif not each.type.startswith("$"):
            break
    soa = next((each for each in statements if each.type == "SOA" and each.owner not in ("", "@")), None)
    name = (origin or "").removesuffix(".")
    if soa and (origin or not given) and "." not in name:
        name, line = soa.owner if soa.owner.endswith(".") or not name else f"{soa.owner}.{name}", soa.entry.line
    if "." not in name and given:
        return given
    if not name and (noted := re.search(r"^;+ *(?:Domain:|Zone file for) *(\S+)", text, re.MULTILINE)):
        name = noted[1]
    if not name:
        raise InvalidZone("The file does not say which domain it is for. Send `domain`, or start it with $ORIGIN.")
    with _at(line):
        return host_name(name)


class _Reader:
    def __init__(self, zone: str, *, is_ours: bool) -> None:
        self._zone, self._is_ours = zone, is_ours
        self._names: set[str] = set()
        self._sets: defaultdict[str, dict[str, list[tuple[int, int, str]]]] = defaultdict(dict)
        """By name and type: each value with its line and TTL."""
        self._warnings: dict[str, list[int]] = {}

    def read(self, statements: list[_Statement]) -> ZoneFile:
        records = list(self._placed(statements))
        self._names = {each.name for each in records}
        for each in records:
            with _at(each.entry.line):
                self._add(each)
        found = [self._record(name, kind) for name in sorted(self._sets) for kind in sorted(self._sets[name])]
        warnings = [
            f"Line {lines[0]}{f' and {len(lines) - 1} more' if lines[1:] else ''}: {warning}"
            for warning, lines in self._warnings.items()
        ]
        return ZoneFile(self._zone, found, warnings)

    def _placed(self, statements: list[_Statement]) -> Iterator[_Statement]:
        """The records, with the name and TTL that the lines before them imply."""
        origin, name, default_ttl, last_ttl, has_origin = self._zone, None, None, DEFAULT_TTL, False
        for each in statements:
            with _at(each.entry.line):
                if each.type == "$ORIGIN":
                    given = each.data[0].text
                    is_top = not has_origin and is_within(self._zone, ascii_name(given))
                    origin, has_origin = self._full(f"{given}." if is_top else given, origin), True
                    continue
                if each.type == "$TTL":
                    default_ttl = _seconds(each.data[0].text)
                    continue
                name = self._owner(each, origin) if each.owner else name
                if name is None:
                    raise ValueError("the first record has no name; start it with @")
                if each.type == "SOA":
                    if name or len(each.data) != 7:
                        raise ValueError(f"this is not a whole SOA record for {self._zone}")
                    if each.ttl is None and default_ttl is None:
                        default_ttl = _seconds(each.data[-1].text)
                    continue
            last_ttl = last_ttl if each.ttl is None else each.ttl
            ttl = last_ttl if each.ttl is not None or default_ttl is None else default_ttl
            yield replace(each, name=name, origin=origin, ttl=ttl)

    def _full(self, text: str, origin: str) -> str:
        """Without a dot at the end. Route 53 writes `*` in octal, and GoDaddy ends some names in `.@`."""
        name = ascii_name(re.sub(r"^\\(052|042|\*)(?=\.|$)", "*", text))
        if name == "@" or name.endswith(".@"):
            return name.removesuffix("@") + origin
        if name.endswith(".") or not origin or is_within(name, self._zone):
            return name.removesuffix(".")
        return f"{name}.{origin}"

    def _owner(self, each: _Statement, origin: str) -> str:
        written = ascii_name(each.owner)
        if origin and is_within(written, self._zone) and each.type != "SOA":
            self._warn(each.entry.line, "a name that ends in the domain was read as a full name.")
        elif origin and looks_full(written, self._zone) and not is_within(written, self._zone):
            raise ValueError(f"{written[:80]} is outside the zone {self._zone}; write it in full, with a last dot")
        return relative(self._full(each.owner, origin), self._zone)

    def _target(self, text: str, each: _Statement) -> str:
        written, full = ascii_name(text), self._full(text, each.origin)
        if written.rpartition(".")[2].isdigit() and "." in written:
            return written
        if "." in written and each.origin and not written.endswith((".", "@")):
            is_named_here = full.removesuffix(f".{self._zone}") in self._names
            if is_within(written, self._zone) or (looks_full(written, self._zone) and not is_named_here):
                self._warn(each.entry.line, "a target without its last dot was read as a full name.")
                return f"{written}."
            if not is_named_here:
                raise ValueError(f"{checked(written)} is unclear; write {written}. or {full}. with the last dot")
        return f"{full}."

    def _add(self, each: _Statement) -> None:
        line, kind, ttl = each.entry.line, record_type(each.type), each.ttl or 0
        if kind in TYPES and each.data and each.data[0] == Token("\\#", is_quoted=False):
            each.data = next(entries(dns.rdata.from_text("IN", kind, as_written(each.data)).to_text())).tokens
        if (kind, each.name) == ("NS", ""):
            checked_value(kind, [token.text for token in each.data], self._zone)
            return
        if kind == "ANAME" and len(each.data) == 4:
            # cli53 writes the aliased type, the target, the target's zone and a health flag.
            if (aliased := each.data[0].text.upper()) not in ("A", "AAAA", "CNAME"):
                raise ValueError(f"an alias of {aliased[:20]} records cannot be imported; write the records out")
            kind, each.data = "CNAME" if aliased == "CNAME" else kind, each.data[1:2]
        if (kind, each.name) == ("CNAME", ""):
            kind = "ANAME"
            self._warn(line, "the apex cannot be a CNAME, so it was read as ANAME.")
        if ttl == 1 and not self._is_ours:
            ttl = AUTOMATIC_TTL
        if "cf-proxied:true" in each.entry.comment:
            self._warn(line, "Cloudflare's proxy is not imported. A new record shows the server's own address.")
        if "AWS routing=" in each.entry.comment:
            self._warn(line, "Route 53's routing policy is not imported. Every value is served to everyone.")
        self._sets[each.name].setdefault(kind, []).append((line, ttl, self._value(kind, each)))

    def _value(self, kind: str, each: _Statement) -> str:
        parts = [token.text for token in each.data]
        if kind not in TYPES:
            return other_value(kind, as_written(each.data), lambda host: self._target(host, each))
        if kind in TEXT_TYPES:
            parts = [text_of(each.entry, each.data)]
            if unquote_txt(parts[0]) != parts[0] and not self._is_ours:
                raise ValueError("the text is quoted twice; keep one pair of double quotes")
        elif parts and kind in HOST_TYPES:
            parts[-1] = self._target(parts[-1], each)
        elif parts and kind in ("CAA", "HTTP"):
            parts[-1] = text_of(each.entry, each.data[-1:])
        return checked_value(kind, parts, self._zone)

    def _record(self, name: str, kind: str) -> FileRecord:
        lines, ttls, values = zip(*self._sets[name][kind], strict=True)
        record = RecordSet(name=name, type=kind, ttl=min(ttls), values=frozenset(values))
        with _at(lines[-1]):
            check_set(record, self._zone)
            check_neighbours(record, (other for other, its in self._sets[name].items() if its[0][0] < lines[0]))
        if len(set(ttls)) > 1:
            self._warn(lines[0], "values of one name and type have different TTLs, so the lowest is used.")
        if kind == "TXT" and sum(map(is_spf, record.values)) > 1:
            self._warn(lines[0], "two SPF policies at one name make both fail. Merge them into one.")
        return FileRecord(lines[0], record)

    def _warn(self, line: int, warning: str) -> None:
        self._warnings.setdefault(warning, []).append(line)

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import dns.rdata
from pydantic import BaseModel, SecretStr

from siteops_core.sdk import (
    Dns,
    Driver,
    NotSupported,
    ProviderError,
    RecordChange,
    RecordSet,
    Values,
    Zone,
    hookimpl,
    quote_txt,
    remembered,
    split_value,
    standard_value,
    unquote_txt,
)

SERVER = "/api/v1/servers/localhost"
BATCH_BYTES = 1_000_000
"""The server refuses a body above 2 MB."""
USUAL_TYPES = Dns.record_types | {"ANAME", "ALIAS", "SOA", "SPF"}
OTHER_TYPES = frozenset({
    "AFSDB", "APL", "CDNSKEY", "CDS", "CERT", "CSYNC", "DHCID", "DLV", "DNAME", "DNSKEY", "DS", "EUI48", "EUI64",
    "HINFO", "HTTPS", "IPSECKEY", "KEY", "KX", "L32", "L64", "LOC", "LP", "NAPTR", "NID", "OPENPGPKEY", "PTR", "RP",
    "SMIMEA", "SSHFP", "SVCB", "TLSA", "URI", "ZONEMD",
})  # fmt: skip
BARE_PARAMETERS = ("mandatory", "alpn", "no-default-alpn", "port", "ipv4hint", "ipv6hint")
NUMBERED_PARAMETERS = {"dohpath": "key7", "ohttp": "key8"}


class Key(Values):
    api_key: SecretStr
    """The server's `api-key`."""


class Options(Values):
    nameservers: str | list[str] = ""
    """A comma list of the hosts that serve new zones."""


class Content(BaseModel):
    content: str
    disabled: bool = False


class Rrset(BaseModel):
    name: str
    type: str
    ttl: int
    records: list[Content]


class StoredZone(BaseModel):
    id: str
    name: str


class WholeZone(StoredZone):
    rrsets: list[Rrset]


class PowerDns(Dns):
    """PowerDNS Authoritative Server."""

    slug = "powerdns"
    Credentials = Key
    Options = Options
    record_types = Dns.record_types | {"ANAME", "SPF"} | OTHER_TYPES

    def headers(self) -> Mapping[str, str]:
        return {"X-API-Key": self.credentials.api_key.get_secret_value()}

    def verify(self) -> None:
        self.http.get(SERVER).read(str, "version")

    def fit(self, record: RecordSet) -> RecordSet:
        if record.type == "ANAME" and not self._expands_aliases:
            message = "This server would not answer for an ANAME record. Turn on its expand-alias and resolver."
            raise NotSupported(message, provider=self.slug)
        if record.type == ("DNSKEY" if record.name else "DS"):
            raise NotSupported("DNSKEY belongs at the apex, and the apex's DS at the registrar.", provider=self.slug)
        return record if re.fullmatch(r"TYPE[0-9]+", record.type) else super().fit(record)

    def own_nameservers(self) -> Sequence[str]:
        return [host.rstrip(".") for host in re.findall(r"[\w.-]+", str(self.options.nameservers))]

    def find_zone(self, name: str) -> str | None:
        zones = self.http.get(f"{SERVER}/zones", params={"zone": f"{name}."}).read(list[StoredZone])
        return next((zone.id for zone in zones if zone.name.lower() == f"{name}."), None)

    def create_zone(self, name: str) -> str:
        hosts = [f"{host}." for host in self.own_nameservers()]
        if not hosts:
            raise ProviderError(
                "It has no nameservers. Edit it under Providers, or set SITEOPS_PROVIDER_POWERDNS_NAMESERVERS.",
                provider=self.slug,
            )
        content = f"{hosts[0]} hostmaster.{name}. 1 43200 3600 1209600 180"
        soa = {"name": f"{name}.", "type": "SOA", "ttl": 3600, "records": [{"content": content, "disabled": False}]}
        zone = {"name": f"{name}.", "kind": "Native", "nameservers": hosts, "rrsets": [soa]}
        return self.http.post(f"{SERVER}/zones", json=zone).read(str, "id")

    def read_zone(self, zone_id: str) -> Zone:
        zone = self.http.get(f"{SERVER}/zones/{zone_id}").read(WholeZone)
        sets = {(each.name, each.type): each for each in (_read(rrset, zone.name) for rrset in zone.rrsets)}
        sets.pop(("", "SOA"), None)
        own = sets.pop(("", "NS"), None)
        return Zone(
            id=zone.id,
            name=zone.name.lower().rstrip("."),
            nameservers=sorted(host.rstrip(".") for host in own.values) if own else [],
            records=[each for each in sets.values() if each.handle],
        )

    def delete_zone(self, zone_id: str) -> None:
        self.http.delete(f"{SERVER}/zones/{zone_id}", accept=[404])

    def apply(self, zone: Zone, changes: Sequence[RecordChange]) -> Iterator[RecordChange]:
        rrsets: list[dict[str, Any]] = []
        start = size = 0
        for end, change in enumerate(changes, 1):
            steps = list(_steps(zone, change))
            rrsets += steps
            size += len(str(steps))
            if size > BATCH_BYTES or end == len(changes):
                self.http.patch(f"{SERVER}/zones/{zone.id}", json={"rrsets": rrsets})
                yield from changes[start:end]
                rrsets, start, size = [], end, 0

    @remembered
    def _expands_aliases(self) -> bool:
        listed = self.http.get(f"{SERVER}/config").read(list[dict[str, Any]])
        settings = {each.get("name"): each.get("value") for each in listed}
        return settings.get("expand-alias", "no") not in ("no", "off") and bool(settings.get("resolver"))


def _read(rrset: Rrset, apex: str) -> RecordSet:
    stored = {_value(rrset.type, each.content): each for each in rrset.records}
    return RecordSet(
        name=rrset.name.lower().removesuffix(apex.lower()).removesuffix("."),
        type="ANAME" if rrset.type == "ALIAS" else rrset.type,
        ttl=rrset.ttl,
        values=frozenset(value for value, each in stored.items() if not each.disabled),
        disabled=frozenset(value for value, each in stored.items() if each.disabled),
        handle={value: each.content for value, each in stored.items()},
    )


def _value(kind: str, content: str) -> str:
    if kind in ("TXT", "SPF"):
        return unquote_txt(content)
    return content if kind in USUAL_TYPES else standard_value(kind, content)


def _content(kind: str, value: str) -> str:
    """The server takes a value only in the spelling that it would print itself."""
    if kind in ("TXT", "SPF"):
        return quote_txt(value)
    fields = split_value(value)
    if kind in ("HTTPS", "SVCB") and standard_value(kind, value) == value:
        return " ".join([*fields[:2], *map(_parameter, fields[2:])])
    if kind == "CERT":
        read: Any = dns.rdata.from_text("IN", kind, value)
        return f"{int(read.certificate_type)} {read.key_tag} {int(read.algorithm)} {fields[-1]}"
    if kind == "LOC" and len(fields) == 9:
        return f"{value} 1.00m 10000.00m 10.00m"
    return value


def _parameter(text: str) -> str:
    key, _, quoted = text.partition("=")
    if key in BARE_PARAMETERS:
        return text.replace('"', "")
    return NUMBERED_PARAMETERS.get(key, key) + "=" + (quoted or '""')


def _steps(zone: Zone, change: RecordChange) -> Iterator[dict[str, Any]]:
    def address(record: RecordSet) -> dict[str, Any]:
        return {"name": f"{zone.full_name(record.name)}.", "type": "ALIAS" if record.type == "ANAME" else record.type}

    before, after = change.before, change.after
    if before and (not after or address(before) != address(after)):
        yield address(before) | {"changetype": "DELETE"}
    if after:
        # A value that stays is sent as it was stored, with its own division into strings.
        stored = before.handle if before and before.type == after.type else {}
        records = [
            {"content": stored.get(value) or _content(after.type, value), "disabled": value in after.disabled}
            for value in sorted(after.values | after.disabled)
        ]
        yield address(after) | {"changetype": "REPLACE", "ttl": after.ttl, "records": records}


@hookimpl
def siteops_drivers() -> list[type[Driver]]:
    return [PowerDns]

import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import idna
from pydantic import BaseModel, SecretStr

from siteops_core.sdk import (
    Dns,
    Driver,
    NotSupported,
    ProviderError,
    RecordChange,
    RecordSet,
    Values,
    VendorUnavailable,
    Zone,
    hookimpl,
    quote_txt,
    unquote_txt,
)
from siteops_providers.cloudflare import structured

AUTOMATIC, AUTOMATIC_SECONDS = 1, 300
MOST_IN_BATCH = 200
Step = tuple[str, dict[str, Any]]


class Token(Values):
    api_token: SecretStr
    """A token with the rights Zone Edit and DNS Edit."""
    account_id: str = ""
    """The account that gets new zones. By default, the only one that the token reaches."""


class Account(BaseModel):
    id: str


class StoredZone(BaseModel):
    id: str
    name: str
    account: Account | None = None
    name_servers: list[str] = []

    @property
    def ascii_name(self) -> str:
        """Cloudflare gives a zone's name in Unicode, and its records' names in ASCII."""
        return self.name if self.name.isascii() else idna.encode(self.name, uts46=True).decode()


class Stored(BaseModel):
    """One value. Cloudflare has no record sets."""

    id: str
    type: str
    name: str
    ttl: int
    content: str = ""
    priority: int | None = None
    """On its way into `data`."""
    data: dict[str, Any] = {}
    meta: dict[str, Any] = {}
    proxied: bool = False

    @property
    def fields(self) -> dict[str, Any]:
        return self.data if self.priority is None else {"priority": self.priority} | self.data

    @property
    def read_only(self) -> str:
        if self.meta.get("read_only"):
            return "another of Cloudflare's products manages it"
        needed = {"priority"} if self.type == "MX" else structured.FIELDS.get(self.type, {}).keys()
        return "" if needed <= self.fields.keys() else "Cloudflare gave only a part of it"

    @property
    def value(self) -> str:
        match self.type, self.fields:
            case "TXT", _:
                return unquote_txt(self.content)
            case "CNAME" | "NS" | "PTR", _:
                return f"{self.content.rstrip('.')}."
            case "MX", {"priority": priority}:
                return f"{priority} {self.data.get('target', self.content).rstrip('.')}."
            case kind, fields if kind in structured.FIELDS and structured.FIELDS[kind].keys() <= fields.keys():
                return structured.to_text(kind, fields)
            case "SRV", {"priority": priority, "weight": weight, "port": port, "target": str(target)}:
                return f"{priority} {weight} {port} {target.rstrip('.')}."
            case "CAA", {"flags": flags, "tag": tag, "value": str(value)}:
                return f"{flags} {tag} {quote_txt(value)}"
        return self.content


class Cloudflare(Dns):
    """Cloudflare."""

    slug = "cloudflare"
    base_url = "https://api.cloudflare.com/client/v4"
    Credentials = Token
    record_types = Dns.record_types | {"ANAME", "OPENPGPKEY", "PTR", *structured.FIELDS}

    def headers(self) -> Mapping[str, str]:
        return {"Authorization": f"Bearer {self.credentials.api_token.get_secret_value()}"}

    def verify(self) -> None:
        self.http.get("/zones", params={"per_page": 5}).read(list[StoredZone], "result")

    def fit(self, record: RecordSet) -> RecordSet:
        if record.type == "ANAME" and record.name:
            raise NotSupported("Only the apex can have an ANAME record. Use a CNAME.", provider=self.slug)
        if record.type == "SPF":
            raise NotSupported("This provider has no SPF records. Put the policy in a TXT record.", provider=self.slug)
        if record.disabled:
            raise NotSupported("This provider cannot keep a disabled value.", provider=self.slug)
        return replace(super().fit(record), ttl=min(max(record.ttl, 60), 86400))

    def find_zone(self, name: str) -> str | None:
        wanted = {"name": name, "account.id": self.credentials.account_id or None}
        zones = self.http.get("/zones", params=wanted).read(list[StoredZone], "result")
        return next((zone.id for zone in zones if name == zone.ascii_name), None)

    def create_zone(self, name: str) -> str:
        zone = {"name": name, "type": "full", "account": {"id": self.credentials.account_id or self._only_account()}}
        return self.http.post("/zones", json=zone).read(str, "result", "id")

    def read_zone(self, zone_id: str) -> Zone:
        zone = self.http.get(f"/zones/{zone_id}").read(StoredZone, "result")
        apex = zone.ascii_name
        sets: defaultdict[tuple[str, str], list[Stored]] = defaultdict(list)
        for page in itertools.count(1):
            reply = self.http.get(f"/zones/{zone_id}/dns_records", params={"page": page, "per_page": 1000})
            for each in reply.read(list[Stored], "result"):
                name = each.name.lower().removesuffix(apex).removesuffix(".")
                sets[name, "ANAME" if each.type == "CNAME" and not name else each.type].append(each)
            if page >= reply.read(int, "result_info", "total_pages"):
                break
        sets.pop(("", "NS"), None)
        records = [
            RecordSet(
                name=name,
                type=kind,
                ttl=min(AUTOMATIC_SECONDS if each.ttl == AUTOMATIC else each.ttl for each in stored),
                values=frozenset(each.value for each in stored),
                read_only=max(each.read_only for each in stored),
                extras={"proxied": True} if any(each.proxied for each in stored) else {},
                handle=stored,
            )
            for (name, kind), stored in sets.items()
        ]
        return Zone(id=zone.id, name=apex, nameservers=zone.name_servers, records=records)

    def delete_zone(self, zone_id: str) -> None:
        self.http.delete(f"/zones/{zone_id}", accept=[404])

    def apply(self, zone: Zone, changes: Sequence[RecordChange]) -> Iterator[RecordChange]:
        batch: list[Step] = []
        start = 0
        for index, change in enumerate(changes):
            steps = list(_steps(zone, change))
            if len(batch) + len(steps) > MOST_IN_BATCH:
                self._send(zone, batch)
                yield from changes[start:index]
                batch, start = [], index
            batch += steps
        self._send(zone, batch)
        yield from changes[start:]

    def _only_account(self) -> str:
        """A token with rights on zones alone may list no account, but its zones name theirs."""
        reply = self.http.get("/accounts", params={"per_page": 50}, accept=[403])
        ids = {each.id for each in reply.read(list[Account], "result")} if reply.status != 403 else set()
        if not ids:
            zones = self.http.get("/zones", params={"per_page": 50}).read(list[StoredZone], "result")
            ids = {zone.account.id for zone in zones if zone.account}
        if len(ids) != 1:
            raise ProviderError("Give the connection the id of the account that gets new zones.", provider=self.slug)
        return ids.pop()

    def _send(self, zone: Zone, steps: list[Step]) -> None:
        body = {verb: [each for its, each in steps if its == verb] for verb in ("deletes", "patches", "posts")}
        if steps and not self.http.post(f"/zones/{zone.id}/dns_records/batch", json=body).read(bool, "success"):
            raise VendorUnavailable("The changes were not made.", provider=self.slug)


def _steps(zone: Zone, change: RecordChange) -> Iterator[Step]:
    """Old values are patched into new ones where they can be, which keeps their proxy, comment and tags."""
    before, after = change.before, change.after
    stored: list[Stored] = before.handle if before else []
    if before and after and before.type == after.type:
        kept = [(each, each.value) for each in stored if each.value in after.values]
        spare = [each for each in stored if each.value not in after.values]
        added = sorted(after.values - before.values)
    else:
        kept, spare, added = [], list(stored), sorted(after.values) if after else []
    if after:
        while spare and added and before and before.type == after.type:
            kept.append((spare.pop(), added.pop()))
        for each, value in kept:
            ttl = each.ttl if each.proxied or (before and before.ttl == after.ttl) else after.ttl
            yield "patches", _written(zone, after, value) | {"id": each.id, "ttl": ttl}
        was_proxied = any(each.proxied for each in stored) or after.extras.get("proxied")
        is_proxied = was_proxied and after.type in ("A", "AAAA", "ANAME", "CNAME")
        proxy = {"proxied": True, "ttl": AUTOMATIC} if is_proxied else {}
        yield from (("posts", _written(zone, after, value) | proxy) for value in added)
    yield from (("deletes", {"id": each.id}) for each in spare)


def _written(zone: Zone, record: RecordSet, value: str) -> dict[str, Any]:
    kind = "CNAME" if record.type == "ANAME" else record.type
    fields: dict[str, Any] = {"type": kind, "name": zone.full_name(record.name), "ttl": record.ttl}
    if kind == "TXT":
        return fields | {"content": quote_txt(value)}
    if kind == "OPENPGPKEY":
        return fields | {"content": value}
    if kind in structured.FIELDS:
        data = structured.to_data(kind, value)
        return fields | {"data": data} | ({"priority": data["priority"]} if kind == "URI" else {})
    if kind == "CAA":
        flags, tag, text = value.split(" ", 2)
        return fields | {"data": {"flags": int(flags), "tag": tag, "value": unquote_txt(text)}}
    *numbers, host = value.split()
    host = host.removesuffix(".") or "."
    named = dict(zip(("priority", "weight", "port"), map(int, numbers), strict=False))
    if kind == "MX" and _has_priorities_in_data(zone):
        fields["data"] = named | {"target": host}
    return fields | ({"data": named | {"target": host}} if kind == "SRV" else named | {"content": host})


def _has_priorities_in_data(zone: Zone) -> bool:
    return any("priority" in each.data for record in zone.records if record.type == "MX" for each in record.handle)


@hookimpl
def siteops_drivers() -> list[type[Driver]]:
    return [Cloudflare]

import base64
import hmac
import itertools
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import BaseModel, SecretStr
from requests import PreparedRequest
from requests.auth import AuthBase

from siteops_core.sdk import (
    Dns,
    Driver,
    HttpClient,
    NotSupported,
    OutcomeUnknown,
    ProviderError,
    RateLimited,
    RecordChange,
    RecordSet,
    Reply,
    Values,
    VendorRefused,
    VendorUnavailable,
    Zone,
    hookimpl,
    remembered,
)
from siteops_providers.dns_a.records import Stored, read, written

LONGEST_WAIT = 30
APPEARING_WAITS = (0.1, 0.4, 1.5, 3)
"""A new object can answer 404 for a moment."""


class Keys(Values):
    api_key: SecretStr
    """The API key."""
    secret_key: SecretStr
    """The secret that signs each call."""


class Options(Values):
    vanity_id: int | None = None
    """The id of the vanity nameservers that new zones get."""
    soa_nameserver: str = ""
    """The primary nameserver in a new zone's SOA record. It counts only with `vanity_id`."""


class StoredZone(BaseModel):
    id: int
    name: str
    nameservers: list[str] = []


class Signature(AuthBase):
    def __init__(self, keys: Keys) -> None:
        self._keys = keys

    def __call__(self, request: PreparedRequest) -> PreparedRequest:
        moment = str(time.time_ns() // 1_000_000)
        digest = hmac.digest(self._keys.secret_key.get_secret_value().encode(), moment.encode(), "sha1")
        request.headers["x-cnsdns-apiKey"] = self._keys.api_key.get_secret_value()
        request.headers["x-cnsdns-hmac"] = base64.b64encode(digest).decode()
        request.headers["x-cnsdns-requestDate"] = moment
        return request


class DnsA(Dns):
    """Constellix."""

    slug = "dns_a"
    base_url = "https://api.dns.constellix.com/v4"
    Credentials = Keys
    Options = Options
    record_types = Dns.record_types | {"ANAME", "CERT", "HINFO", "HTTP", "NAPTR", "PTR", "RP", "SPF"}

    @remembered
    def http(self) -> HttpClient:
        return self.client(auth=Signature(self.credentials), headers={"Content-Type": "application/json"})

    def verify(self) -> None:
        self._call("GET", "/domains", params={"perPage": 1}).read(list[StoredZone], "data")

    def fit(self, record: RecordSet) -> RecordSet:
        if record.type == "HTTP" and record.disabled:
            raise NotSupported("A redirect cannot be disabled. Delete it.", provider=self.slug)
        return super().fit(record)

    def own_nameservers(self) -> Sequence[str]:
        return [self.options.soa_nameserver.rstrip(".")] if self.options.soa_nameserver else []

    def find_zone(self, name: str) -> str | None:
        zones = self._call("GET", "/search/domains", params={"name": name}).read(list[StoredZone], "data")
        return next((str(zone.id) for zone in zones if zone.name.lower() == name), None)

    def create_zone(self, name: str) -> str:
        zone: dict[str, Any] = {"name": name}
        if self.options.vanity_id:
            zone["vanityNameserver"] = self.options.vanity_id
            if primary := self.options.soa_nameserver:
                times = {"ttl": 86400, "refresh": 43200, "retry": 3600, "expire": 1209600, "negativeCache": 180}
                zone["soa"] = {"primaryNameserver": primary, "email": f"hostmaster.{name}", **times}
        zone_id = self._call("POST", "/domains", json=zone).read(int, "data", "id")
        for wait in APPEARING_WAITS:
            if self._call("GET", f"/domains/{zone_id}", accept=[404]).status != 404:
                break
            time.sleep(wait)
        return str(zone_id)

    def read_zone(self, zone_id: str) -> Zone:
        zone = self._call("GET", f"/domains/{zone_id}").read(StoredZone, "data")
        sets: defaultdict[tuple[str, str], list[Stored]] = defaultdict(list)
        for page in itertools.count(1):
            reply = self._call("GET", f"/domains/{zone_id}/records", params={"page": page, "perPage": 100})
            for each in reply.read(list[Stored], "data"):
                sets[each.name.lower(), each.type.upper()].append(each)
            if not reply.read(dict[str, Any], "meta", "links").get("next"):
                break
        try:
            records = [read(stored, zone.name.lower()) for key, stored in sets.items() if key != ("", "NS")]
        except (KeyError, TypeError) as error:
            raise VendorUnavailable(f"A record has an unexpected shape ({error}).", provider=self.slug) from None
        return Zone(id=str(zone.id), name=zone.name.lower(), nameservers=zone.nameservers, records=records)

    def delete_zone(self, zone_id: str) -> None:
        self._call("DELETE", f"/domains/{zone_id}", accept=[404])

    def apply(self, zone: Zone, changes: Sequence[RecordChange]) -> Iterator[RecordChange]:
        path = f"/domains/{zone.id}/records"
        for change in changes:
            before, after = change.before, change.after
            if before and after and before.type == after.type:
                self._call("PUT", f"{path}/{before.handle.id}", json=written(after, zone.name, before.handle))
            elif before and after:
                self._change_type(path, zone.name, before, after)
            elif before:
                self._call("DELETE", f"{path}/{before.handle.id}", accept=[404])
            elif after:
                self._call("POST", path, json=written(after, zone.name))
            yield change

    def _change_type(self, path: str, apex: str, before: RecordSet, after: RecordSet) -> None:
        """The vendor has no transaction, so the old record is put back if the new one fails."""
        self._call("DELETE", f"{path}/{before.handle.id}")
        try:
            self._call("POST", path, json=written(after, apex))
        except ProviderError as failure:
            try:
                self._call("POST", path, json=written(before, apex, before.handle))
            except ProviderError:
                lost = f"The {before.type} record ({', '.join(sorted(before.values))}) was deleted"
                raise OutcomeUnknown(f"{lost} and could not be put back. {failure}", provider=self.slug) from None
            raise

    def _call(self, method: str, path: str, *, accept: Sequence[int] = (), **options: Any) -> Reply:
        """The vendor names its wait in a header of its own. A throttled call was not made, so any can be repeated."""
        for is_last in (False, False, True):
            reply = self.http.request(method, path, accept=[429, 422, *accept], **options)
            if reply.status == 422:
                words = str(reply.read(dict[str, Any]).get("errors") or reply.text)[:300]
                raise VendorRefused(f"The request was refused: {words}", provider=self.slug, status=422, words=words)
            if reply.status != 429:
                return reply
            reset = reply.headers.get("X-RateLimit-Reset", "")
            wait = int(reset) if reset.isdecimal() else None
            if is_last or wait is None or wait > LONGEST_WAIT:
                break
            time.sleep(wait)
        raise RateLimited("Too many calls; try again later.", provider=self.slug, retry_after=wait)


@hookimpl
def siteops_drivers() -> list[type[Driver]]:
    return [DnsA]

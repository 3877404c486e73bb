from collections.abc import Sequence
from datetime import datetime
from functools import cached_property
from itertools import count

from pydantic import SecretStr

from siteops_core.sdk import (
    CATCH_ALL,
    Alias,
    Driver,
    Forwarding,
    HttpClient,
    MailDomain,
    MailRecord,
    Values,
    hookimpl,
)

EXCHANGERS = ("mx1.forwardemail.net", "mx2.forwardemail.net")


class Key(Values):
    api_key: SecretStr
    """The API token of an account on a paid plan."""


class VendorDomain(Values):
    id: str
    has_mx_record: bool = False
    has_txt_record: bool = False
    verification_record: str

    def named(self, name: str) -> MailDomain:
        proof = f"forward-email-site-verification={self.verification_record}"
        exchangers = [
            MailRecord(type="MX", name=name, value=host, priority=10, is_valid=self.has_mx_record)
            for host in EXCHANGERS
        ]
        return MailDomain(
            id=self.id,
            name=name,
            state="active" if self.has_mx_record and self.has_txt_record else "unverified",
            receiving_records=[
                *exchangers,
                MailRecord(type="TXT", name=name, value=proof, is_valid=self.has_txt_record),
            ],
        )


class VendorAlias(Values):
    id: str
    name: str
    recipients: list[str]
    description: str = ""
    labels: list[str] = []
    created_at: datetime | None = None

    def alias(self) -> Alias:
        return Alias(priority=100 if self.name == CATCH_ALL else 0, **self.model_dump(exclude={"labels"}))


class Forwarder(Forwarding):
    """Forward Email."""

    slug = "forwarder"
    mail_hosts = frozenset({"mx1.forwardemail.net", "mx2.forwardemail.net"})
    base_url = "https://api.forwardemail.net/v1"
    Credentials = Key
    credentials: Key

    @cached_property
    def http(self) -> HttpClient:
        return self.client(auth=(self.credentials.api_key.get_secret_value(), ""), headers={"Accept-Language": "en"})

    def verify(self) -> None:
        self.http.get("/account").read(dict[str, object])

    def mail_domain(self, name: str) -> MailDomain | None:
        reply = self.http.get(f"/domains/{name}", accept=[404])
        return None if reply.status == 404 else reply.read(VendorDomain).named(name)

    def add_mail_domain(self, name: str) -> MailDomain:
        # Unless told not to, the vendor forwards all of the domain's mail to the owner of the account.
        return self.http.post("/domains", json={"domain": name, "catchall": False}).read(VendorDomain).named(name)

    def check_mail_domain(self, name: str) -> MailDomain:
        self.http.get(f"/domains/{name}/verify-records", accept=[400])
        return self.http.get(f"/domains/{name}").read(VendorDomain).named(name)

    def remove_mail_domain(self, name: str) -> None:
        self.http.delete(f"/domains/{name}", accept=[404], safe=True)

    def aliases(self, domain: str) -> Sequence[Alias]:
        found: list[Alias] = []
        for page in count(1):
            reply = self.http.get(f"/domains/{domain}/aliases", params={"page": page, "limit": 1000})
            found += (listed := [each.alias() for each in reply.read(list[VendorAlias])])
            pages = reply.headers.get("X-Page-Count", "")
            if not listed or not pages.isdecimal() or page >= int(pages):
                break
        return found

    def add_alias(self, domain: str, name: str, recipients: Sequence[str]) -> Alias:
        sent = {"name": name, "recipients": list(recipients), "is_enabled": True}
        return self.http.post(f"/domains/{domain}/aliases", json=sent).read(VendorAlias).alias()

    def change_alias(self, domain: str, alias: Alias, name: str, recipients: Sequence[str]) -> Alias:
        path = f"/domains/{domain}/aliases/{alias.id}"
        # What a change leaves out is cleared.
        kept = self.http.get(path).read(VendorAlias).model_dump(include={"description", "labels"})
        sent = {**kept, "name": name, "recipients": list(recipients)}
        return self.http.put(path, json=sent, safe=True).read(VendorAlias).alias()

    def remove_alias(self, domain: str, alias: Alias) -> None:
        self.http.delete(f"/domains/{domain}/aliases/{alias.id}", accept=[404], safe=True)


@hookimpl
def siteops_drivers() -> list[type[Driver]]:
    return [Forwarder]

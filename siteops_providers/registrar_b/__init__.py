from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import UTC, date, datetime, time
from typing import Any

from pydantic import AliasChoices, BaseModel, Field

from siteops_core.sdk import (
    Contact,
    CredentialsRefused,
    Driver,
    RegisteredDomain,
    Registrar,
    Registration,
    Reply,
    VendorRefused,
    VendorUnavailable,
    hookimpl,
)
from siteops_providers.registrar_b.session import SignIn, sign_in

DOMAINS = "/api/control_panel/domains"
ROLES = ("owner", "admin", "tech", "billing")
CONTACT_FIELDS = {name: "zip" if name == "postal_code" else name for name in asdict(Contact())}


class Listed(BaseModel):
    name: str = Field(validation_alias=AliasChoices("name", "domain_name"))
    status: str
    renewal_date: date | Any = Field(default=None, union_mode="left_to_right")
    auto_renew: bool | None = None


class Stored(BaseModel):
    status: str
    locked: bool
    whois_privacy: bool | str
    nameservers: list[str]
    owner: dict[str, Any] | None = None
    admin: dict[str, Any] | None = None
    tech: dict[str, Any] | None = None
    billing: dict[str, Any] | None = None

    @property
    def contacts(self) -> dict[str, dict[str, Any]]:
        return {role: getattr(self, role) for role in ROLES if getattr(self, role)}


class RegistrarB(Registrar):
    """Hover, through the calls of its own web pages. Experimental."""

    slug = "registrar_b"
    base_url = "https://www.hover.com"
    Credentials = SignIn

    def verify(self) -> None:
        self.domains()

    def domains(self) -> Sequence[RegisteredDomain]:
        """The control panel's own list has neither expiry nor renewal."""
        return [
            RegisteredDomain(
                name=each.name.lower(),
                status=each.status,
                expires_at=_start_of(each.renewal_date),
                auto_renew=each.auto_renew,
            )
            for each in self._call("GET", "/api/domains").read(list[Listed], "domains")
        ]

    def registration(self, name: str) -> Registration:
        stored = self._stored(name)
        return Registration(
            status=stored.status,
            locked=stored.locked,
            private=stored.whois_privacy in (True, "on"),
            nameservers=stored.nameservers,
            contacts={
                role: Contact(**{ours: str(fields.get(theirs) or "") for ours, theirs in CONTACT_FIELDS.items()})
                for role, fields in stored.contacts.items()
            },
        )

    def set_lock(self, name: str, locked: bool) -> None:
        self._set(name, "locked", locked)

    def set_privacy(self, name: str, private: bool) -> None:
        self._set(name, "whois_privacy", private)

    def auth_code(self, name: str) -> str:
        if code := self._call("GET", f"/api/domains/{name}/auth_code").json().get("auth_code"):
            return str(code)
        raise VendorUnavailable("Hover gave no auth code. Get it from Hover's own site.", provider=self.slug)

    def set_contacts(self, name: str, contacts: Mapping[str, Contact]) -> None:
        every = self._stored(name).contacts
        for role, contact in contacts.items():
            every[role] = every.get(role, {}) | {CONTACT_FIELDS[key]: value for key, value in asdict(contact).items()}
        self._call("PUT", f"{DOMAINS}/set_contacts", {"id": f"domain-{name}", "contacts": {"nolock": True, **every}})

    def set_nameservers(self, name: str, nameservers: Sequence[str]) -> None:
        self._set(name, "nameservers", list(nameservers))

    def start_renewing(self, name: str) -> None:
        self._set(name, "autorenew", True)

    def stop_renewing(self, name: str) -> None:
        self._set(name, "autorenew", False)

    def _stored(self, name: str) -> Stored:
        return self._call("GET", f"{DOMAINS}/{name}").read(Stored, "domain")

    def _set(self, name: str, field: str, value: object) -> None:
        self._call("PUT", f"{DOMAINS}/domain-{name}", {"field": field, "value": value})

    def _call(self, method: str, path: str, body: Any = None) -> Reply:
        def send(cookie: str) -> Reply:
            return self.http.request(method, path, json=body, headers={"Cookie": cookie}, accept=[401])

        cookie = self.state.get("cookie")
        if not cookie or (reply := send(cookie)).status == 401:
            reply = send(sign_in(self.http, self.credentials, self.state))
        if reply.status == 401:
            raise CredentialsRefused("Hover did not accept a new session. Use its own site.", provider=self.slug)
        answer = reply.read(dict[str, Any])
        if not answer.get("succeeded", method == "GET"):
            words = str(answer.get("error") or answer.get("errors") or "It gave no reason.")[:300]
            raise VendorRefused(f"The request was refused: {words}", provider=self.slug, words=words)
        return reply


def _start_of(day: object) -> datetime | None:
    return datetime.combine(day, time(), UTC) if isinstance(day, date) else None


@hookimpl
def siteops_drivers() -> list[type[Driver]]:
    return [RegistrarB]

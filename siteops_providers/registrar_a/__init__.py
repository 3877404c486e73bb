from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from datetime import timedelta
from typing import Any

from pydantic import AwareDatetime, BaseModel, ConfigDict, SecretStr
from pydantic.alias_generators import to_camel

from siteops_core.sdk import (
    Contact,
    Driver,
    RateLimited,
    RegisteredDomain,
    Registrar,
    Registration,
    Values,
    VendorRefused,
    VendorUnavailable,
    hookimpl,
)

ROLES = {"owner": "registrant", "admin": "admin", "tech": "tech", "billing": "billing"}
OTHER_NAMES = {"org_name": "organization", "state": "stateProvince"}
CONTACT_FIELDS = {name: OTHER_NAMES.get(name, to_camel(name)) for name in asdict(Contact())}


class KeyAndSecret(Values):
    api_key: SecretStr
    """A key with the scopes for domains and contacts."""
    api_secret: SecretStr
    """The key's secret."""


class Privacy(BaseModel):
    level: str


class Nameservers(BaseModel):
    hosts: list[str] = []


class Stored(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)

    name: str
    lifecycle_status: str
    expiration_date: AwareDatetime | None = None
    auto_renew: bool | None = None
    epp_statuses: list[str] = []
    privacy_protection: Privacy
    nameservers: Nameservers
    contacts: dict[str, Any]


class RegistrarA(Registrar):
    """Spaceship."""

    slug = "registrar_a"
    base_url = "https://spaceship.dev/api/v1"
    Credentials = KeyAndSecret

    def headers(self) -> Mapping[str, str]:
        key, secret = self.credentials.api_key, self.credentials.api_secret
        return {"X-API-Key": key.get_secret_value(), "X-API-Secret": secret.get_secret_value()}

    def verify(self) -> None:
        self.http.get("/domains", params={"take": 1, "skip": 0}).read(int, "total")

    def domains(self) -> Sequence[RegisteredDomain]:
        return [
            RegisteredDomain(
                name=each.name.lower(),
                status=each.lifecycle_status,
                expires_at=each.expiration_date,
                auto_renew=each.auto_renew,
            )
            for each in self._listed()
        ]

    def registration(self, name: str) -> Registration:
        stored = self._stored(name)
        return Registration(
            status=stored.lifecycle_status,
            locked="clientTransferProhibited" in stored.epp_statuses,
            private=stored.privacy_protection.level == "high",
            nameservers=stored.nameservers.hosts,
            contacts={role: self._contact(found) for role, key in ROLES.items() if (found := stored.contacts.get(key))},
        )

    def set_lock(self, name: str, locked: bool) -> None:
        self.http.put(f"/domains/{name}/transfer/lock", json={"isLocked": locked})

    def set_privacy(self, name: str, private: bool) -> None:
        preference = {"privacyLevel": "high" if private else "public", "userConsent": True}
        self.http.put(f"/domains/{name}/privacy/preference", json=preference)

    def auth_code(self, name: str) -> str:
        if code := self.http.get(f"/domains/{name}/transfer/auth-code").read(str, "authCode"):
            return code
        raise VendorUnavailable("The registrar gave no auth code.", provider=self.slug)

    def set_contacts(self, name: str, contacts: Mapping[str, Contact]) -> None:
        assigned = {key: value for key, value in self._stored(name).contacts.items() if value}
        # An unchanged contact keeps its id, because a new registrant can lock the domain for 60 days.
        changed = {
            ROLES[role]: contact
            for role, contact in contacts.items()
            if ROLES[role] not in assigned or self._contact(assigned[ROLES[role]]) != contact
        }
        ids = {contact: self._save(contact) for contact in set(changed.values())}
        if changed:
            self.http.put(f"/domains/{name}/contacts", json=assigned | {key: ids[changed[key]] for key in changed})

    def set_nameservers(self, name: str, nameservers: Sequence[str]) -> None:
        self.http.put(f"/domains/{name}/nameservers", json={"provider": "custom", "hosts": list(nameservers)})

    def start_renewing(self, name: str) -> None:
        self.http.put(f"/domains/{name}/autorenew", json={"isEnabled": True})

    def stop_renewing(self, name: str) -> None:
        self.http.put(f"/domains/{name}/autorenew", json={"isEnabled": False})

    def _listed(self) -> Iterator[Stored]:
        skip = 0
        while True:
            reply = self.http.get("/domains", params={"take": 100, "skip": skip, "orderBy": "name"})
            yield from (page := reply.read(list[Stored], "items"))
            skip += len(page)
            if not page or skip >= reply.read(int, "total"):
                return

    def _stored(self, name: str) -> Stored:
        """A domain may be read five times in five minutes. The list has the same data, and a limit of its own."""
        try:
            return self.http.get(f"/domains/{name}").read(Stored)
        except RateLimited:
            if found := next((each for each in self._listed() if each.name.lower() == name), None):
                return found
            raise

    def _contact(self, contact_id: str) -> Contact:
        """Contacts are never edited, and reading one is as tightly limited, so each is kept for a day."""
        if (stored := self.state.get(f"contact:{contact_id}")) is None:
            stored = self.http.get(f"/contacts/{contact_id}").read(dict[str, Any])
            self.state.set(f"contact:{contact_id}", stored, lasts=timedelta(days=1))
        return Contact(**{ours: str(stored.get(theirs) or "") for ours, theirs in CONTACT_FIELDS.items()})

    def _save(self, contact: Contact) -> str:
        fields = {CONTACT_FIELDS[name]: value for name, value in asdict(contact).items() if value}
        reply = self.http.put("/contacts", json=fields, accept=[422])
        if reply.status == 422:
            faults = reply.read(list[dict[str, Any]], "data")
            words = "; ".join(f"{each.get('field')}: {each.get('details')}" for each in faults)
            raise VendorRefused(f"The contact was refused. {words}", provider=self.slug, status=422, words=words)
        return reply.read(str, "contactId")


@hookimpl
def siteops_drivers() -> list[type[Driver]]:
    return [RegistrarA]

"""Registrars: where domains are registered. Names are in lower case and punycode, with no dot at the end."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from siteops_core.sdk.drivers import Driver, ability


@dataclass(frozen=True, kw_only=True)
class Contact:
    first_name: str = ""
    last_name: str = ""
    org_name: str = ""
    email: str = ""
    phone: str = ""
    """As in `+1.3025550100`."""
    address1: str = ""
    address2: str = ""
    city: str = ""
    state: str = ""
    postal_code: str = ""
    country: str = ""
    """A two-letter country code in upper case, such as `US`."""


@dataclass(frozen=True, kw_only=True)
class RegisteredDomain:
    name: str
    status: str
    """In the registrar's words."""
    expires_at: datetime | None = None
    auto_renew: bool | None = None


@dataclass(frozen=True, kw_only=True)
class Registration:
    status: str
    locked: bool
    private: bool
    nameservers: Sequence[str]
    contacts: Mapping[str, Contact] = field(default_factory=dict)
    """By role: `owner`, `admin`, `tech` and `billing`."""


class Registrar(Driver):
    """Holds registrations."""

    kind = "registrar"

    @ability
    def domains(self) -> Sequence[RegisteredDomain]:
        """Every domain of the connection. Raise an error sooner than return a part of them."""
        raise NotImplementedError

    @ability
    def registration(self, name: str) -> Registration:
        """One domain in full. SiteOps keeps it for ten minutes."""
        raise NotImplementedError

    @ability
    def set_lock(self, name: str, locked: bool) -> None:
        """Forbid or allow a transfer."""
        raise NotImplementedError

    @ability
    def set_privacy(self, name: str, private: bool) -> None:
        """Hide or show the contacts in WHOIS."""
        raise NotImplementedError

    @ability
    def auth_code(self, name: str) -> str:
        """The code for a transfer, never empty."""
        raise NotImplementedError

    @ability
    def set_contacts(self, name: str, contacts: Mapping[str, Contact]) -> None:
        """Replace the contacts of these roles, and keep the others."""
        raise NotImplementedError

    @ability
    def set_nameservers(self, name: str, nameservers: Sequence[str]) -> None:
        """Delegate the domain to these hosts."""
        raise NotImplementedError

    @ability
    def stop_renewing(self, name: str) -> None:
        """Turn automatic renewal off."""
        raise NotImplementedError

    @ability
    def start_renewing(self, name: str) -> None:
        """Turn automatic renewal on."""
        raise NotImplementedError

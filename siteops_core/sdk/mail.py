"""What forwarding and sending have in common: names that a mail vendor serves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from siteops_core.sdk.drivers import Driver, ability


@dataclass(frozen=True, kw_only=True)
class MailRecord:
    """A DNS record that the vendor asks for."""

    type: str
    name: str
    """Fully qualified, with no dot at the end."""
    value: str
    """Plain text or a host name."""
    priority: int | None = None
    is_valid: bool = False
    """The vendor has seen it."""


@dataclass(frozen=True, kw_only=True)
class MailDomain:
    id: str
    name: str
    state: str
    """`active`, `unverified` or `disabled`."""
    receiving_records: Sequence[MailRecord] = ()
    sending_records: Sequence[MailRecord] = ()


@dataclass(frozen=True, kw_only=True)
class EventSearch:
    events: Sequence[str] = ()
    """Any of these, such as `delivered`. None means all."""
    limit: int = 100
    filters: Mapping[str, str] = field(default_factory=dict)
    """Some of begin, end, ascending, recipient, severity, from, to and subject."""
    page: str = ""
    """An earlier `next` or `previous`, which replaces the rest. It comes from a client, so check it."""


@dataclass(frozen=True, kw_only=True)
class MailEvents:
    items: Sequence[Mapping[str, Any]]
    """Each has `event`, `timestamp`, `recipient`, `message.headers`, and whatever else the vendor tells."""
    next: str = ""
    previous: str = ""


class MailService(Driver):
    """The base of the kinds `Forwarding` and `Sending`. Names are in lower case and punycode."""

    mail_hosts: ClassVar[frozenset[str]] = frozenset()
    """The vendor's MX hosts, by which SiteOps knows them while the vendor does not have the name."""

    @ability
    def mail_domain(self, name: str) -> MailDomain | None:
        """None if the vendor does not have it."""
        raise NotImplementedError

    @ability
    def add_mail_domain(self, name: str) -> MailDomain:
        """Register a name, with no aliases."""
        raise NotImplementedError

    @ability
    def check_mail_domain(self, name: str) -> MailDomain:
        """Have the vendor look at the DNS again. Records that it misses are no error."""
        raise NotImplementedError

    @ability
    def remove_mail_domain(self, name: str) -> None:
        """It is no error if the name is gone already."""
        raise NotImplementedError

    @ability
    def events(self, name: str, search: EventSearch) -> MailEvents:
        """What happened to mail, newest first. Raise `VendorRefused` for a page that is not this name's."""
        raise NotImplementedError

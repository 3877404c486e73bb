import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from siteops_core.base.patterns import matching
from siteops_core.base.schemas import (
    BlankIsNone,
    Count,
    Email,
    Id,
    Ids,
    Input,
    Line,
    Name,
    NumberAsText,
    OptionalId,
    Reply,
    TimeText,
    if_given,
)
from siteops_core.domains.names import DomainName, HostName
from siteops_core.domains.values import LONGEST_TTL, record_type
from siteops_core.sites.replies import AccountName


def _phone(text: str) -> str:
    if found := re.fullmatch(r"\+([0-9]{1,3})[. -]([0-9 ().-]{4,})", text):
        return f"+{found[1]}.{re.sub('[^0-9]', '', found[2])}"
    raise ValueError("must have a country code, as in +1.3025550100")


def _distinct_hosts(hosts: list[str]) -> list[str]:
    if not 2 <= len(hosts := list(dict.fromkeys(hosts))) <= 12:
        raise ValueError("must be 2 to 12 different hosts")
    return hosts


def _without_blanks(value: object) -> object:
    if isinstance(value, dict):
        return {role: each for role, each in value.items() if not isinstance(each, dict) or any(each.values())}
    return [each for each in value if each != ""] if isinstance(value, list) else value


class Message(Reply):
    message: str


class Errors(Reply):
    errors: list[str]


class NewDomain(Input):
    name: DomainName
    site_id: OptionalId = None
    """Its customer owns the domain. Only an administrator may leave it out."""
    account_id: OptionalId = None
    """For administrators: the owner, in place of a site's customer."""
    create_dns_zone: bool = True
    take_over: bool = False
    """Delete other accounts' unconfirmed domains at and under this name. A member needs the refusal's `proof`."""
    allow_overlap: bool = False
    """Add it though another account, which the caller reaches too, has a domain above or beneath it."""


class Proof(Reply):
    """A TXT record."""

    name: str
    value: str


class DomainAdded(Reply):
    name: str
    domain_id: int
    remote_id: str


class DomainListing(DomainAdded):
    provider_id: Annotated[int | Literal[""], BeforeValidator(lambda value: value or "")]
    status: str
    """The registrar's word, or `missing` if it no longer lists the domain."""
    expires_at: TimeText | None
    price: str = ""


class ShownRegistration(Reply):
    domain: str
    nameservers: list[dict[str, str]]
    contacts: dict[str, dict[str, str]]
    locked: Literal["on", "off"]
    whois_privacy: Literal["on", "off"]
    status: str


class ConnectedSite(Reply):
    id: int
    name: str
    environment: str


class WholeDomain(DomainListing):
    provider: ShownRegistration | Errors
    accounts: list[AccountName]
    connected_sites: list[ConnectedSite]
    details: dict[str, str]
    auto_renew: bool | None
    confirmed: bool
    proof: Proof | None = if_given()
    """What confirms the domain."""


class Deletion(Input):
    stop_renewing: bool = False
    """Also turn automatic renewal off. If that fails, nothing is deleted."""


class Renewal(Input):
    auto_renew: bool


class DomainDeleted(Message):
    domain_id: int
    removed: list[str]
    warnings: list[str]
    auto_renew: bool | None
    """How it stands at the registrar, if that is known."""


class Assignment(Input):
    account_ids: Ids | None = None
    provider_id: OptionalId = None
    """The registrar connection. Left out, it is kept."""


class SiteLink(Input):
    site_id: OptionalId = None


class ZoneActivated(Message):
    remote_id: str


class Seen(Input):
    version: Line = ""
    """The record's `version` when it was read. If it has another by now, the answer is 409."""


class SentRecord(Seen):
    type: Annotated[str, AfterValidator(record_type)]
    name: Annotated[Line | None, NumberAsText] = None
    """Relative to the zone. The apex is the empty string or `@`. A change that leaves it out keeps it."""
    value: Any = None
    """Required for a new record or type. A change that leaves it out keeps it."""
    ttl: Annotated[Annotated[Count, Field(le=LONGEST_TTL)] | None, BlankIsNone] = None
    """Seconds: 3600 for a new record. A change that leaves it out keeps it."""


class RecordId(Reply):
    id: int


class ShownRecord(RecordId):
    type: str
    name: str
    ttl: int
    value: list[dict[str, Any]] | dict[str, Any]
    version: str
    read_only: str | None = if_given()
    """Why it can be changed only at the provider."""


class RecordWritten(Reply):
    data: ShownRecord


class ZoneRecords(Reply):
    records: list[ShownRecord]
    nameservers: list[str]


class BulkItem(Input):
    record_status: Line = ""
    record_id: int | Line = ""
    record_type: Line = ""
    record_name: Any = None
    record_value: Any = None
    record_ttl: Any = None
    record_version: Line = ""


class Bulk(Input):
    record_updates: Annotated[list[BulkItem], Field(max_length=1000)]


class BulkResult(Reply):
    record_status: str
    record_id: int | str
    errors: list[str] | None = if_given()
    data: RecordId | None = if_given()
    type: str | None = if_given()
    record_type: str | None = if_given()
    record_name: str | None = if_given()
    record_value: Any = if_given()
    domain_id: str | None = if_given()
    """The zone's id."""
    message: str | None = if_given()


class ZoneImport(Input):
    zone: str
    domain: Annotated[DomainName | None, BlankIsNone] = None
    """Used if the file names no origin."""
    only_domain: bool = False
    """Refuse a file whose origin is not `domain`."""
    dry_run: bool = False
    replace: bool | list[Id] = False
    """Remove the values that the file lacks: from all of the file's record sets, or from those with these ids."""
    plan: Line = ""
    """A dry run's `plan`. If the import would now do anything else, the answer is 409."""


class ImportedRecord(RecordId):
    type: str
    name: str
    ttl: int
    values: list[str]
    """Those of the file."""
    change: Literal["create", "update", "none", "unsupported", "conflict"]
    """With `conflict`, the file's value cannot stand beside the zone's, and only `replace` imports it."""
    added: list[str] = []
    kept: list[str] = []
    removed: list[str] = []
    old_ttl: int | None = None


class ZoneImported(Reply):
    domain: str
    domain_id: int
    records: list[ImportedRecord]
    warnings: list[str]
    plan: str = ""


class Undo(Input):
    activity_log_id: Id
    """A row that tells of a record's change, an import, or the copy of a deleted zone."""


class SentContact(Input):
    first_name: Name
    last_name: Name
    org_name: Line = ""
    email: Email
    phone: Annotated[Line, AfterValidator(_phone)]
    address1: Name
    address2: Line = ""
    city: Name
    state: Line = ""
    postal_code: Annotated[Line, NumberAsText] = ""
    country: Annotated[
        str,
        matching(r"^[A-Za-z]{2}$", "must be a country's two letters, such as DE"),
        AfterValidator(lambda code: code.upper()),
    ]


class Contacts(Input):
    contacts: Annotated[
        dict[Literal["owner", "admin", "tech", "billing"], SentContact],
        Field(min_length=1),
        BeforeValidator(_without_blanks),
    ]
    """A role that is left out or blank is kept."""


class Nameservers(Input):
    nameservers: Annotated[list[HostName], BeforeValidator(_without_blanks), AfterValidator(_distinct_hosts)]


class RegistrarAnswer(Reply):
    response: str

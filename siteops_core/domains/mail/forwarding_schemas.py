import re
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from siteops_core.base.schemas import Input, Line, Reply, TimeText
from siteops_core.domains.mail.schemas import VendorDomain, VendorRecord
from siteops_core.domains.names import host_name
from siteops_core.domains.schemas import Message

LOCAL_PART = re.compile(r"(?=.{1,64}$)[\w+'=&-]+(\.[\w+'=&-]+)*", re.ASCII)


def _as_list(value: object) -> object:
    if isinstance(value, str):
        return re.findall(r"[^,;\s]+", value)
    if isinstance(value, list):
        return [each.get("address") if isinstance(each, dict) else each for each in value if each != ""]
    return value


def _address(text: str) -> str:
    local, _, host = text.rpartition("@")
    if not LOCAL_PART.fullmatch(local) or re.search(r"[/:?#]", host):
        raise ValueError(f"{text[:80]!r} is not an address such as name@example.com")
    return f"{local}@{host_name(host)}"


Recipients = Annotated[
    list[Annotated[Line, AfterValidator(_address)]],
    Field(min_length=1, max_length=50),
    BeforeValidator(_as_list),
    AfterValidator(lambda addresses: list({each.lower(): each for each in addresses}.values())),
]


class Activation(Input):
    overwrite_mx: bool = False
    """Replace MX records that point elsewhere. Mail stops arriving there."""


class NewAlias(Input):
    name: Line = ""
    """The part before the @. Empty or `*` is the catch-all."""
    recipients: Recipients
    """A list of addresses or of `{address}`, or addresses with commas between them."""


class AliasChange(Input):
    name: Line | None = None
    recipients: Recipients | None = None
    old_recipients: list[Line] | None = None
    """The recipients when the alias was read. If it has others by now, the answer is 409."""


class ShownAlias(Reply):
    id: str
    name: str
    recipients: list[str]
    domain: str
    priority: int
    expression: str
    description: str
    created_at: TimeText | None


class Forwarded(Reply):
    id: str
    name: str
    forwarding_active: bool
    has_mx_record: bool
    mailgun_domain: VendorDomain | None


class Activated(Forwarded):
    warnings: list[str]


class ForwardingStatus(Forwarded):
    has_txt_record: bool = True
    state: str
    receiving_dns_records: list[VendorRecord] = []
    sending_dns_records: list[VendorRecord] = []
    earlier_mx: list[str] = []
    """What the forwarder's MX values replaced."""


class Deactivation(Input):
    restore_mx: bool = True
    """Put the earlier MX values back. The forwarder's are removed either way."""


class StatusQuery(Input):
    verify: bool = False
    """Have the provider look at the DNS first."""


class DomainDetails(Reply):
    domain_id: int
    name: str
    details: dict[str, str]


class ForwardingRemoved(Message):
    domain: DomainDetails

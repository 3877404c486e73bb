import re
from typing import Annotated, Any, Literal, Self

from pydantic import Field

from siteops_core.base.patterns import matching
from siteops_core.base.schemas import Input, Line, Reply, if_given
from siteops_core.domains.names import is_within
from siteops_core.sdk import EventSearch, MailDomain, MailEvents, MailRecord

PageLink = Annotated[str, Field(max_length=4000)]


class VendorDomain(Reply):
    id: str
    name: str
    state: str


class VendorRecord(Reply):
    record_type: str
    name: str
    original_name: str | None = if_given()
    """The full name, where `name` is relative."""
    value: str
    priority: str | None = if_given()
    valid: Literal["valid", "unknown"]

    @classmethod
    def of(cls, record: MailRecord, zone: str) -> Self:
        is_relative = bool(zone) and is_within(record.name, zone)
        return cls(
            record_type=record.type,
            name=(record.name.removesuffix(zone).removesuffix(".") or "@") if is_relative else record.name,
            original_name=record.name if zone else None,
            value=record.value,
            priority=None if record.priority is None else str(record.priority),
            valid="valid" if record.is_valid else "unknown",
        )


class DomainAtVendor(Reply):
    domain: VendorDomain
    sending_dns_records: list[VendorRecord]
    receiving_dns_records: list[VendorRecord]

    @classmethod
    def of(cls, remote: MailDomain, relative_to: str = "") -> Self:
        return cls(
            domain=VendorDomain.model_validate(remote),
            sending_dns_records=[VendorRecord.of(each, relative_to) for each in remote.sending_records],
            receiving_dns_records=[VendorRecord.of(each, relative_to) for each in remote.receiving_records],
        )


class EventQuery(Input):
    event: Annotated[Line, matching(r"^[A-Za-z_, ]*$", "must be event names, with commas between them")] = ""
    """Such as `failed`, or `delivered OR failed`."""
    limit: int = Field(default=100, ge=1, le=300)
    begin: Line = ""
    """Unix seconds, like `end`."""
    end: Line = ""
    ascending: Literal["", "yes", "no"] = ""
    recipient: Line = ""
    severity: Line = ""
    sender: Line = Field(default="", alias="from")
    to: Line = ""
    subject: Line = ""
    page_url: PageLink = ""
    """An earlier `paging.next` or `paging.previous`."""

    def search(self, *usual_events: str) -> EventSearch:
        events = [word for word in re.findall(r"\w+", self.event.lower()) if word != "or"]
        given = self.model_dump(by_alias=True, exclude={"event", "limit", "page_url"})
        filters = {name: value for name, value in given.items() if value}
        return EventSearch(events=events or usual_events, limit=self.limit, filters=filters, page=self.page_url)


class Paging(Reply):
    next: str
    """Empty at the end."""
    previous: str


class EventPage(Reply):
    items: list[dict[str, Any]]
    paging: Paging

    @classmethod
    def of(cls, events: MailEvents) -> Self:
        return cls(items=[dict(each) for each in events.items], paging=Paging.model_validate(events))

"""The parts of Mailgun's replies that we read."""

from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Annotated, Any

from pydantic import BeforeValidator

from siteops_core.sdk import MailCounts, MailDomain, MailRecord, Values


def _moment(text: object) -> datetime:
    moment = parsedate_to_datetime(str(text))
    return moment.replace(tzinfo=moment.tzinfo or UTC)


MailTime = Annotated[datetime, BeforeValidator(_moment)]


class DnsRecord(Values):
    record_type: str
    name: str | None = None
    value: str
    priority: Annotated[int | None, BeforeValidator(lambda value: None if value == "" else value)] = None
    valid: str = ""

    def of(self, domain: str) -> MailRecord:
        return MailRecord(
            type=self.record_type.upper(),
            name=self.name or domain,
            value=self.value,
            priority=self.priority,
            is_valid=self.valid == "valid",
        )


class Domain(Values):
    id: str
    name: str
    state: str


class DomainDetail(Values):
    domain: Domain
    receiving_dns_records: list[DnsRecord] | None = None
    sending_dns_records: list[DnsRecord] | None = None

    def whole(self) -> MailDomain:
        name = self.domain.name
        return MailDomain(
            id=self.domain.id,
            name=name,
            state=self.domain.state,
            receiving_records=[each.of(name) for each in self.receiving_dns_records or ()],
            sending_records=[each.of(name) for each in self.sending_dns_records or ()],
        )


class Route(Values):
    id: str
    priority: int = 0
    description: str = ""
    expression: str
    actions: list[str]
    created_at: MailTime | None = None


class Routes(Values):
    total_count: int
    items: list[Route]


class Events(Values):
    items: list[dict[str, Any]]
    paging: dict[str, str | None] = {}


class Tally(Values):
    incoming: int = 0
    outgoing: int = 0
    total: int = 0


class Failures(Values):
    permanent: Tally = Tally()


class Period(Values):
    time: MailTime
    accepted: Tally = Tally()
    delivered: Tally = Tally()
    failed: Failures = Failures()

    def counts(self) -> MailCounts:
        return MailCounts(
            start=self.time,
            sent=self.accepted.outgoing,
            received=self.accepted.incoming,
            delivered=self.delivered.total,
            failed=self.failed.permanent.total,
        )

"""The parts of Mailgun's replies that we read."""

from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Annotated, Any

from pydantic import AliasPath, AwareDatetime, BeforeValidator, ConfigDict, Field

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


class Listed(Values):
    items: list[dict[str, Any]]
    paging: dict[str, str | None] = {}


class Named(Values):
    name: str


class Logged(Values):
    model_config = ConfigDict(extra="allow")

    at: AwareDatetime = Field(alias="@timestamp")
    domain: Named

    def as_event(self) -> dict[str, Any]:
        """Less what tells of the operator's account."""
        told = {
            name: value for name, value in (self.model_extra or {}).items() if name not in ("account", "api-key-id")
        }
        return told | {"timestamp": self.at.timestamp()}


class Tokens(Values):
    next: str | None = None
    previous: str | None = None


class Logs(Values):
    items: list[Logged]
    pagination: Tokens


class Metrics(Values):
    accepted_outgoing_count: int | None = None
    accepted_incoming_count: int | None = None
    delivered_count: int | None = None
    permanent_failed_count: int | None = None


class Period(Values):
    time: MailTime = Field(validation_alias=AliasPath("dimensions", 0, "value"))
    metrics: Metrics

    def counts(self) -> MailCounts:
        return MailCounts(
            start=self.time,
            sent=self.metrics.accepted_outgoing_count or 0,
            received=self.metrics.accepted_incoming_count or 0,
            delivered=self.metrics.delivered_count or 0,
            failed=self.metrics.permanent_failed_count or 0,
        )


class Periods(Values):
    items: list[Period]
    total: int = Field(default=0, validation_alias=AliasPath("pagination", "total"))

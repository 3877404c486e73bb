from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from siteops_core.base.schemas import BlankIsNone, Done, Id, Input, Line, Reply, UnixTime
from siteops_core.domains.mail.schemas import DomainAtVendor, PageLink
from siteops_core.domains.names import HostName
from siteops_core.domains.schemas import ConnectedSite, WholeDomain

Period = Literal["day", "month", "year"]
OptionalHost = Annotated[HostName | None, BlankIsNone]


class Setup(Input):
    domain: OptionalHost = None
    """The name to send from, such as `mg.example.com`: the domain, or a name beneath it."""


class Sender(DomainAtVendor):
    sites: list[ConnectedSite]
    """The environments that were given its login, as far as the caller reaches them."""
    warnings: list[str]
    """The records that it needs, and that the zone lacks."""


class SendingChanged(Done):
    message: str
    domain: WholeDomain
    warnings: list[str] = []


class Deployment(Input):
    site_id: Id
    environment: Line = ""
    """Production by default."""
    from_name: Line = ""
    """Required. It stands in place of "WordPress"."""


class Deployed(Done):
    output: str


class UsageQuery(Input):
    period: Annotated[Period, BeforeValidator(lambda value: value if value in ("month", "year") else "day")] = "day"
    """30 days, 12 months, or 24 months by calendar year."""


class Counts(Reply):
    sent: int = 0
    received: int = 0
    delivered: int = 0
    failed: int = 0


class Point(Counts):
    time: UnixTime
    label: str


class Totals(Counts):
    delivery_rate: float | None
    """Percent of what was sent."""


class Usage(Reply):
    zone: str
    period: Period
    resolution: Literal["day", "month"]
    start: str
    end: str
    series: list[Point]
    totals: Totals


class Suppressions(Reply):
    items: list[dict[str, Any]]


class Suppressed(Input):
    address: Line


class SiteSender(Input):
    value: OptionalHost
    """The sending name whose events the site shows. Empty for none."""


class SiteEventQuery(Input):
    page: PageLink = ""
    """An earlier `pagination.next`."""


class SiteEvent(Reply):
    timestamp: float
    event: str
    description: str
    message: dict[str, Any]


class Pagination(Reply):
    next: str


class SiteEvents(Reply):
    items: list[SiteEvent]
    pagination: Pagination

"""Analytics providers: who counts a site's visitors. A tracker is the vendor's id for one site."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

from siteops_core.sdk.drivers import Driver, ability
from siteops_core.sdk.errors import NotSupported

Grouping = Literal["hour", "day", "month", "year"]
Sharing = Literal["none", "private", "public"]


@dataclass(frozen=True)
class Days:
    """A range of days that includes its first and its last day."""

    first: date
    last: date


@dataclass(frozen=True, kw_only=True)
class TrackedSite:
    id: str
    name: str
    sharing: Sharing = "none"
    share_url: str = ""


@dataclass(frozen=True, kw_only=True)
class Traffic:
    start: datetime
    """When the hour, day, month or year began, by the vendor's clock for the site."""
    visits: int
    pageviews: int
    avg_duration: float = 0
    """Seconds."""
    bounce_rate: float = 0


@dataclass(frozen=True, kw_only=True)
class Ranked:
    name: str
    """A page's path or a referrer's host name. Direct visits have an empty one."""
    visits: int
    uniques: int
    pageviews: int


class AnalyticsService(Driver):
    """Counts a site's visitors."""

    kind = "analytics"

    @classmethod
    def tracking_script(cls, tracker: str) -> Mapping[str, str]:
        """The attributes of the `<script>` element that a tracked page needs, `src` among them."""
        raise NotSupported("This provider has no tracking script.", provider=cls.slug)

    @ability
    def tracked_site(self, tracker: str) -> TrackedSite:
        """What the vendor has on record for a tracker."""
        raise NotImplementedError

    @ability
    def traffic(self, tracker: str, days: Days, grouping: Grouping) -> Sequence[Traffic]:
        """Oldest first. Periods without traffic may be left out."""
        raise NotImplementedError

    @ability
    def top_pages(self, tracker: str, days: Days, limit: int) -> Sequence[Ranked]:
        """Most pageviews first."""
        raise NotImplementedError

    @ability
    def top_referrers(self, tracker: str, days: Days, limit: int) -> Sequence[Ranked]:
        """Most visits first."""
        raise NotImplementedError

    @ability
    def share(self, tracker: str, sharing: Sharing, password: str) -> None:
        """Set who may see the vendor's own dashboard. Only `private` comes with a password."""
        raise NotImplementedError

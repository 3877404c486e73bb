from datetime import date, timedelta
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, StringConstraints, model_validator

from siteops_core.base.clock import now
from siteops_core.base.errors import Invalid
from siteops_core.base.patterns import matching
from siteops_core.base.schemas import BlankIsEmptyList, BlankIsNone, FromJsonText, Input, Reply, Secret, Text
from siteops_core.sdk import Days, TrackedSite
from siteops_core.sites.ingest.site_commands import EnvironmentData

Day = Annotated[
    Annotated[date, Field(ge=date(1970, 1, 1))] | None,
    BeforeValidator(lambda value: value.strip()[:10] or None if isinstance(value, str) else value),
]


class Tracker(Input):
    domain: Text = ""
    code: Annotated[
        str,
        StringConstraints(strip_whitespace=True),
        matching(r"^[A-Za-z0-9_][A-Za-z0-9._-]{0,99}$", "must be a tracker's id, of letters and digits"),
    ]


Trackers = Annotated[list[Tracker], Field(max_length=500), FromJsonText, BlankIsEmptyList]


class TrackerLists(Input):
    fathom: Trackers
    fathom_lite: Trackers | None = None
    """Only stored."""


class TrackerChange(Input):
    environment: Text = ""
    value: TrackerLists


class PostedTrackers(EnvironmentData):
    fathom: Trackers


class _PeriodQuery(Input):
    environment: Text = ""
    from_at: Day = None
    to_at: Day = None
    """By default today."""
    fathom_id: Text = ""
    """One of the site's trackers. By default the environment's first."""

    def days(self, usual: int) -> Days:
        last = self.to_at or now().date()
        first = self.from_at or last - timedelta(days=usual - 1)
        if first > last:
            raise Invalid("from_at", "must not be after to_at")
        return Days(first, last)


class StatsQuery(_PeriodQuery):
    """By default the last year, or by the hour the last 7 days."""

    grouping: Annotated[
        Literal["hour", "day", "month", "year"], BeforeValidator(lambda value: str(value or "month").lower())
    ] = "month"


class RankingQuery(_PeriodQuery):
    """By default the last 30 days."""

    limit: Annotated[int, Field(ge=1, le=1000)] = 10


class SharingChange(Input):
    fathom_id: Text
    sharing: Literal["none", "private", "public"]
    share_password: Annotated[Secret | None, BlankIsNone] = None

    @model_validator(mode="after")
    def _has_password(self) -> Self:
        if self.sharing == "private" and not self.share_password:
            raise ValueError("private sharing needs share_password")
        return self


class Totals(Reply):
    visits: int
    pageviews: int
    avg_duration: float
    bounce_rate: float


class Period(Totals):
    date: str


class Stats(Reply):
    fathom_id: str
    site: TrackedSite
    summary: Totals
    """Two sums, and two plain means of the items."""
    items: list[Period]


class _Counts(Reply):
    visits: int
    uniques: int
    pageviews: int


class TopPage(_Counts):
    pathname: str


class TopReferrer(_Counts):
    referrer_hostname: str

from datetime import timedelta
from typing import Annotated

from pydantic import Field

from siteops_core.base.clock import now
from siteops_core.base.errors import Invalid
from siteops_core.base.schemas import BlankIsEmptyList, Done, Emails, Id, Input, OptionalId, Reply, TimeText
from siteops_core.billing.reports.periods import Interval
from siteops_core.monitoring.analytics.schemas import Day
from siteops_core.sdk import Days

USUAL_DAYS, MOST_DAYS = 30, 3 * 366
SiteIds = Annotated[list[Id], Field(max_length=500), BlankIsEmptyList]


class ChosenSites(Input):
    ignored = ("start_date", "end_date", "recipient")

    site_ids: SiteIds = []


class ChosenAccount(Input):
    ignored = ("start_date", "end_date", "recipient")

    account_id: OptionalId = None


class Period(Input):
    start_date: Day = None
    """By default the period is 30 days long."""
    end_date: Day = None
    """It is included. By default today."""

    def days(self) -> Days:
        last = self.end_date or now().date()
        if not 2000 <= last.year <= 9000:
            raise Invalid("end_date", "must lie between the years 2000 and 9000")
        first = self.start_date or last - timedelta(days=USUAL_DAYS - 1)
        if not 0 <= (last - first).days < MOST_DAYS:
            raise Invalid("start_date", "must be on or before end_date, by at most three years")
        return Days(first, last)


class Addressed(Input):
    recipient: Emails = ""
    """Up to ten addresses, with commas between them."""


class SiteReport(ChosenSites, Period):
    pass


class AccountReport(ChosenAccount, Period):
    pass


class AddressedSiteReport(SiteReport, Addressed):
    pass


class AddressedAccountReport(AccountReport, Addressed):
    pass


class Preview(Reply):
    html: str


class Recipient(Reply):
    email: str


class Schedule(ChosenSites, ChosenAccount, Addressed):
    """`account_id` wins over `site_ids`."""

    interval: Interval = Interval.MONTHLY


class Scheduled(Done):
    id: int


class ShownSchedule(Reply):
    scheduled_report_id: int
    site_ids: list[int]
    site_names: list[str]
    """Both lists hold only the sites that the caller still reaches."""
    account_id: int | None
    account_name: str | None
    interval: Interval
    recipient: str
    user_id: int
    next_run: TimeText
    last_run: TimeText | None
    last_error: str
    """Why the last report that was due was not sent."""

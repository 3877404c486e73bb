"""The calendar of reports. Days are days in UTC."""

from datetime import UTC, datetime, time, timedelta
from enum import StrEnum

from sqlalchemy import ColumnElement, SQLColumnExpression

from siteops_core.billing.plans.periods import months_later
from siteops_core.sdk import Days

SENT_AT_HOUR = 6


class Interval(StrEnum):
    MONTHLY = "monthly"
    QUARTERLY = "quarterly"
    YEARLY = "yearly"

    @property
    def months(self) -> int:
        return {Interval.MONTHLY: 1, Interval.QUARTERLY: 3, Interval.YEARLY: 12}[self]

    def next_run(self, after: datetime) -> datetime:
        return months_later(self._start(after), self.months, day=1).replace(hour=SENT_AT_HOUR)

    def period_before(self, moment: datetime) -> Days:
        start = self._start(moment)
        return Days(months_later(start, -self.months, day=1).date(), start.date() - timedelta(days=1))

    def _start(self, moment: datetime) -> datetime:
        return datetime(moment.year, moment.month - (moment.month - 1) % self.months, 1, tzinfo=UTC)


def start_of(days: Days) -> datetime:
    return datetime.combine(days.first, time.min, UTC)


def end_of(days: Days) -> datetime:
    """The first moment after them."""
    return datetime.combine(days.last + timedelta(days=1), time.min, UTC)


def during(moment: SQLColumnExpression[datetime | None], days: Days) -> ColumnElement[bool]:
    return (moment >= start_of(days)) & (moment < end_of(days))

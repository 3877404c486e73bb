"""Mailgun's Logs API. It covers the whole account, so every search names its domain."""

import base64
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime, parsedate_to_datetime
from typing import Any, Self

from pydantic import Field

from siteops_core.sdk import EventSearch, Values

LARGEST_PAGE = 100
# How long Mailgun's plans keep logs. It refuses an earlier start, and left to itself looks back one day.
DAYS_KEPT = (30, 15, 7, 5, 3, 2, 1)
_MARGIN = timedelta(minutes=15)


def of_domain(name: str, **others: str) -> dict[str, Any]:
    terms = [
        {"attribute": attribute, "comparator": "=", "values": [{"label": value, "value": value}]}
        for attribute, value in {"domain": name, **others}.items()
        if value
    ]
    return {"AND": terms}


class Search(Values):
    """A search and a place in its results. A client holds it between pages, so it does not say whose logs they are."""

    start: str
    end: str
    is_ascending: bool
    events: list[str]
    filters: dict[str, str]
    limit: int = Field(ge=1, le=300)
    token: str = ""

    @classmethod
    def of(cls, wanted: EventSearch) -> Self:
        """`begin` is where the list begins, so unless it ascends that is its newest moment."""
        filters, now = dict(wanted.filters), datetime.now(UTC)
        begin, end = (_moment(filters.pop(name, "")) for name in ("begin", "end"))
        order = filters.pop("ascending", "")
        is_ascending = order == "yes" if order else bool(begin and (end is None or begin < end))
        oldest, newest = sorted([begin, end]) if begin and end else (begin, end) if is_ascending else (end, begin)
        return cls(
            start=format_datetime(oldest or (newest or now) - timedelta(days=DAYS_KEPT[0]) + _MARGIN),
            end=format_datetime(newest or now),
            is_ascending=is_ascending,
            events=list(wanted.events),
            filters=filters,
            limit=wanted.limit,
        )

    @classmethod
    def unpacked(cls, text: str) -> Self:
        return cls.model_validate_json(base64.b64decode(text, b"-_", validate=True))

    def packed(self, token: str) -> str:
        return base64.urlsafe_b64encode(self.model_copy(update={"token": token}).model_dump_json().encode()).decode()

    def within(self, days: int) -> Self | None:
        """The part of it that a plan which keeps so many days can answer."""
        oldest = datetime.now(UTC) - timedelta(days=days)
        if (_moment(self.start) or oldest) > oldest:
            return self
        if (_moment(self.end) or oldest) <= oldest + _MARGIN:
            return None
        return self.model_copy(update={"start": format_datetime(oldest + _MARGIN)})

    def request(self, name: str, token: str, room: int) -> dict[str, Any]:
        paging = {"sort": f"timestamp:{'asc' if self.is_ascending else 'desc'}", "limit": min(room, LARGEST_PAGE)}
        return {
            "start": self.start,
            "end": self.end,
            "filter": of_domain(name, recipient=self.filters.get("recipient", "")),
            "pagination": paging | ({"token": token} if token else {}),
        } | ({"events": self.events} if self.events else {})

    def finds(self, event: Mapping[str, Any]) -> bool:
        """Mailgun's specification does not say which fields it can filter by, so these are tried here."""
        told = {**((event.get("message") or {}).get("headers") or {}), "severity": event.get("severity")}
        wanted = ((field, text) for field, text in self.filters.items() if field != "recipient")
        return all(text.lower() in str(told.get(field) or "").lower() for field, text in wanted)


def _moment(text: str) -> datetime | None:
    if not text:
        return None
    if text.replace(".", "", 1).isdecimal():
        return datetime.fromtimestamp(float(text), UTC)
    moment = parsedate_to_datetime(text)
    return moment.replace(tzinfo=moment.tzinfo or UTC)

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import Annotated, Any
from urllib.parse import quote, urlencode

from pydantic import AliasChoices, BeforeValidator, Field, SecretStr

from siteops_core.sdk import (
    AnalyticsService,
    Days,
    Driver,
    Grouping,
    Ranked,
    Sharing,
    TrackedSite,
    Traffic,
    Values,
    VendorRefused,
    hookimpl,
)

KEPT_FOR = timedelta(minutes=10)
MOST_DAYS_BY_HOUR = 7
_NullIsZero = BeforeValidator(lambda value: value or 0)


class Key(Values):
    api_key: SecretStr
    """An API token. Changing a site's sharing needs the right to manage it."""


class _Site(Values):
    id: str
    name: str
    sharing: Sharing = "none"


def _whole_time(text: object) -> object:
    return text + "0000-01-01 00:00:00"[len(text) :] if isinstance(text, str) else text


class _Period(Values):
    date: Annotated[datetime, BeforeValidator(_whole_time)]
    visits: Annotated[int, _NullIsZero]
    pageviews: Annotated[int, _NullIsZero]
    avg_duration: Annotated[float, _NullIsZero] = 0
    bounce_rate: Annotated[float, _NullIsZero] = 0


class _Rank(Values):
    name: str | None = Field(validation_alias=AliasChoices("pathname", "referrer_hostname", "name"))
    visits: Annotated[int, _NullIsZero]
    uniques: Annotated[int, _NullIsZero]
    pageviews: Annotated[int, _NullIsZero]


class Analytics(AnalyticsService):
    """Fathom Analytics."""

    slug = "analytics"
    base_url = "https://api.usefathom.com/v1"
    Credentials = Key
    credentials: Key

    @classmethod
    def tracking_script(cls, tracker: str) -> Mapping[str, str]:
        return {"src": "https://cdn.usefathom.com/script.js", "data-site": tracker, "defer": ""}

    def headers(self) -> Mapping[str, str]:
        return {"Authorization": f"Bearer {self.credentials.api_key.get_secret_value()}"}

    def verify(self) -> None:
        self.http.get("/token").read(list[str], "abilities")

    def tracked_site(self, tracker: str) -> TrackedSite:
        if (kept := self.state.get(f"site {tracker}")) is None:
            kept = self.http.get(f"/sites/{tracker}").read(_Site).model_dump()
            self.state.set(f"site {tracker}", kept, lasts=KEPT_FOR)
        link = f"https://app.usefathom.com/share/{tracker.lower()}/{quote(kept['name'], safe='')}"
        return TrackedSite(**kept, share_url="" if kept["sharing"] == "none" else link)

    def traffic(self, tracker: str, days: Days, grouping: Grouping) -> Sequence[Traffic]:
        if grouping == "hour" and (days.last - days.first).days >= MOST_DAYS_BY_HOUR:
            reason = f"It groups by hour for at most {MOST_DAYS_BY_HOUR} days. Ask for fewer, or group by day."
            raise VendorRefused(reason, provider=self.slug)
        query = {"aggregates": "visits,pageviews,avg_duration,bounce_rate", "sort_by": "timestamp:asc"}
        periods = map(_Period.model_validate, self._rows(list[_Period], tracker, days, date_grouping=grouping, **query))
        return [Traffic(start=each.date, **each.model_dump(exclude={"date"})) for each in periods]

    def top_pages(self, tracker: str, days: Days, limit: int) -> Sequence[Ranked]:
        return self._ranking(tracker, days, field_grouping="pathname", sort_by="pageviews:desc", limit=limit)

    def top_referrers(self, tracker: str, days: Days, limit: int) -> Sequence[Ranked]:
        return self._ranking(tracker, days, field_grouping="referrer_hostname", sort_by="visits:desc", limit=limit)

    def share(self, tracker: str, sharing: Sharing, password: str) -> None:
        form = {"sharing": sharing, **({"share_password": password} if password else {})}
        site = self.client(headers=self.headers(), secrets=[password]).post(f"/sites/{tracker}", data=form, safe=True)
        self.state.set(f"site {tracker}", site.read(_Site).model_dump(), lasts=KEPT_FOR)

    def _ranking(self, tracker: str, days: Days, **query: object) -> list[Ranked]:
        rows = self._rows(list[_Rank], tracker, days, aggregates="visits,uniques,pageviews", **query)
        return [Ranked(**{**each, "name": each["name"] or ""}) for each in rows]

    def _rows(self, shape: Any, tracker: str, days: Days, **query: object) -> list[dict[str, Any]]:
        """Fathom allows ten of these calls a minute and bills each as a pageview, so answers are kept for a while."""
        params = {
            "entity": "pageview",
            "entity_id": tracker,
            "date_from": f"{days.first} 00:00:00",
            "date_to": f"{days.last} 23:59:59",
            **query,
        }
        rows: list[dict[str, Any]] | None = self.state.get(urlencode(params))
        if rows is None:
            reply = self.http.get("/aggregations", params=params)
            read = reply.read(shape) if isinstance(reply.json(), list) else reply.read(shape, "data")
            rows = [each.model_dump(mode="json") for each in read]
            self.state.set(urlencode(params), rows, lasts=KEPT_FOR)
        return rows


@hookimpl
def siteops_drivers() -> list[type[Driver]]:
    return [Analytics]

"""Traffic, from the analytics provider.

Answers are kept, because providers allow few calls a minute: sending what was just previewed costs none, and a report
that was cut short goes on where it stopped.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta

import structlog

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.monitoring.analytics.trackers import chosen_tracker
from siteops_core.monitoring.analytics.traffic import analytics_driver
from siteops_core.providers.drivers import Misconfigured, Unconfigured
from siteops_core.sdk import AnalyticsService, Days, Grouping, ProviderError, VendorRefused
from siteops_core.sites.models import Site

log = structlog.get_logger()
DAILY_UP_TO = timedelta(days=62)
RANKED_SITES, RANKS = 3, 5


@dataclass
class Visitors:
    grouping: Grouping
    visits: Counter[date] = field(default_factory=Counter)
    """By the first day of each day or month."""
    pageviews: int = 0
    by_site: dict[int, int] = field(default_factory=dict)
    pages: Counter[str] = field(default_factory=Counter)
    referrers: Counter[str] = field(default_factory=Counter)
    unread: list[str] = field(default_factory=list)
    """The names of tracked sites that are missing from the figures."""
    may_come_later: bool = False


def visitors_of(ctx: Context, sites: Sequence[Site], days: Days) -> Visitors:
    found = Visitors("day" if days.last - days.first < DAILY_UP_TO else "month")
    tracked: dict[str, dict[int, str]] = {}
    for site in sites:
        if tracker := chosen_tracker(site.production, ""):
            tracked.setdefault(tracker, {})[site.site_id] = site.name
    for tracker, names in tracked.items():
        try:
            if not found.may_come_later:
                _add(found, _Reader(analytics_driver(ctx), tracker, days), names, among=len(tracked))
        except Unconfigured:
            break
        except (ProviderError, Misconfigured) as error:
            log.warning("a report lacks traffic", tracker=tracker, error=str(error))
            found.may_come_later = not isinstance(error, VendorRefused)
        found.unread += [name for site_id, name in names.items() if site_id not in found.by_site]
    return found


Rows = Iterable[tuple[str, int, int]]
"""A name, its visits and its pageviews."""


@dataclass(frozen=True)
class _Reader:
    driver: AnalyticsService
    tracker: str
    days: Days

    def series(self, grouping: Grouping) -> Rows:
        def ask() -> Rows:
            counted = self.driver.traffic(self.tracker, self.days, grouping)
            return [(each.start.date().isoformat(), each.visits, each.pageviews) for each in counted]

        return self._kept("traffic", ask)

    def ranking(self, ability: str) -> Rows:
        def ask() -> Rows:
            ranked = getattr(self.driver, ability)(self.tracker, self.days, RANKS)
            return [(each.name, each.visits, each.pageviews) for each in ranked]

        return self._kept(ability, ask) if self.driver.can(ability) else ()

    def _kept(self, what: str, ask: Callable[[], Rows]) -> Rows:
        name = f"report {what} {self.tracker} {self.days.first} {self.days.last}"
        rows: Rows | None = self.driver.state.get(name)
        if rows is None:
            lasts = timedelta(hours=6) if self.days.last < now().date() else timedelta(minutes=15)
            self.driver.state.set(name, rows := ask(), lasts=lasts)
        return rows


def _add(found: Visitors, reader: _Reader, names: dict[int, str], among: int) -> None:
    """Sites that share a tracker count once in the totals."""
    series = reader.series(found.grouping)
    pages, referrers = map(reader.ranking, ("top_pages", "top_referrers")) if among <= RANKED_SITES else ((), ())
    for day, visits, pageviews in series:
        found.visits[date.fromisoformat(day)] += visits
        found.pageviews += pageviews
    found.by_site |= dict.fromkeys(names, sum(visits for _, visits, _ in series))
    prefix = min(names.values()) if among > 1 else ""
    for path, _, pageviews in pages:
        found.pages[prefix + path] += pageviews
    for host, visits, _ in referrers:
        found.referrers[host or "Direct"] += visits

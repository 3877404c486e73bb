"""The bars of the traffic chart. It is drawn with table cells, since mail clients drop SVG and hold back images."""

from dataclasses import dataclass
from datetime import timedelta

from siteops_core.billing.formats import Formats
from siteops_core.billing.reports.visitors import Visitors
from siteops_core.sdk import Days

HEIGHT = 110


@dataclass(frozen=True)
class Bar:
    label: str
    visits: int
    pixels: int


def bars_of(visitors: Visitors, days: Days, formats: Formats) -> list[Bar]:
    """One for every day or month, also for those that nobody came in. There are none if nobody came at all."""
    if not (most := max(visitors.visits.values(), default=0)):
        return []
    starts = [days.first + timedelta(days=ahead) for ahead in range((days.last - days.first).days + 1)]
    if is_monthly := visitors.grouping == "month":
        starts = sorted({day.replace(day=1) for day in starts})
    return [
        Bar(formats.part_of_day(start, "yMMM" if is_monthly else "MMMd"), visits, max(1, round(HEIGHT * visits / most)))
        for start in starts
        for visits in [visitors.visits[start]]
    ]

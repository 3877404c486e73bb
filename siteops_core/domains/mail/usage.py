"""How much a domain has sent, as a series with no gaps."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Literal

from pydantic import TypeAdapter

from siteops_core.base.clock import now
from siteops_core.domains.mail.models import MailName
from siteops_core.domains.mail.sending_schemas import Counts, Period, Point, Totals, Usage
from siteops_core.sdk import MailCounts, Sending

KEPT_FOR = timedelta(minutes=10)
LENGTHS = {"day": 30, "month": 12, "year": 24}
LABELS = {"day": "%Y-%m-%d", "month": "%Y-%m", "year": "%Y"}


def usage_of(driver: Sending, claim: MailName, period: Period) -> Usage:
    unit: Literal["day", "month"] = "day" if period == "day" else "month"
    starts, label = _starts(unit, LENGTHS[period]), LABELS[period]
    groups: dict[str, list[MailCounts]] = {start.strftime(label): [] for start in starts}
    for each in _counts(driver, claim, unit, len(starts)):
        if each.start >= starts[0]:
            groups.get(each.start.astimezone(UTC).strftime(label), []).append(each)
    series = [
        Point(time=datetime.strptime(name, label).replace(tzinfo=UTC), label=name, **_sums(group))
        for name, group in groups.items()
    ]
    sums = _sums(series)
    rate = round(100 * sums["delivered"] / sums["sent"], 1) if sums["sent"] else None
    return Usage(
        zone=claim.name,
        period=period,
        resolution=unit,
        start=starts[0].date().isoformat(),
        end=now().date().isoformat(),
        series=series,
        totals=Totals(delivery_rate=rate, **sums),
    )


def _counts(driver: Sending, claim: MailName, unit: Literal["day", "month"], count: int) -> Sequence[MailCounts]:
    key, stored = f"usage {claim.name} {claim.remote_id} {count} {unit}", TypeAdapter(list[MailCounts])
    if (kept := driver.state.get(key)) is not None:
        return stored.validate_python(kept)
    counts = list(driver.usage(claim.name, unit, count))
    driver.state.set(key, stored.dump_python(counts, mode="json"), lasts=KEPT_FOR)
    return counts


def _starts(unit: str, count: int) -> list[datetime]:
    today = now().replace(hour=0, minute=0, second=0, microsecond=0)
    if unit == "day":
        return [today - timedelta(days=back) for back in reversed(range(count))]
    months = (divmod(today.year * 12 + today.month - 1 - back, 12) for back in reversed(range(count)))
    return [datetime(year, month + 1, 1, tzinfo=UTC) for year, month in months]


def _sums(rows: Sequence[MailCounts | Counts]) -> dict[str, int]:
    return {name: sum(getattr(each, name) for each in rows) for name in Counts.model_fields}

"""Time, which is always UTC."""

from datetime import UTC, datetime, timedelta

offset = timedelta()
"""Only tests move the clock."""


def now() -> datetime:
    return datetime.now(UTC) + offset


def as_text(moment: datetime) -> str:
    """The API's way to write a time: `2026-03-05 14:30:00`."""
    return moment.isoformat(" ", "seconds")[:19]


def as_unix(moment: datetime) -> int:
    return int(moment.timestamp())

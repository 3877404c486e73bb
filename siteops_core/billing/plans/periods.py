"""Counting in months."""

from calendar import monthrange
from datetime import datetime


def months_later(moment: datetime, months: int, day: int) -> datetime:
    """On `day`, or on the last day of a shorter month. Passing `day` again each time keeps the 31st the 31st."""
    year, month = divmod(moment.year * 12 + moment.month - 1 + months, 12)
    return moment.replace(year=year, month=month + 1, day=min(day, monthrange(year, month + 1)[1]))

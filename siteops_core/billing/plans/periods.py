"""Counting in months."""

from calendar import monthrange
from datetime import date, datetime


def months_later(moment: datetime, months: int, day: int) -> datetime:
    """On `day`, or on the last day of a shorter month. Passing `day` again each time keeps the 31st the 31st."""
    year, month = divmod(moment.year * 12 + moment.month - 1 + months, 12)
    return moment.replace(year=year, month=month + 1, day=min(day, monthrange(year, month + 1)[1]))


def day_text(day: date) -> str:
    return f"{day:%b} {day.day}, {day.year}"


def span_text(first: date, last: date) -> str:
    return f"{day_text(first)} to {day_text(last)}"

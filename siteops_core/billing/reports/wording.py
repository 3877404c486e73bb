"""A report's figures, put into words."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import NamedTuple

from siteops_core.billing.formats import Formats
from siteops_core.billing.reports.care import Care
from siteops_core.billing.reports.changes import Change
from siteops_core.billing.reports.report import Report
from siteops_core.wordpress.components import UPDATABLE

UNKNOWN = "\N{EN DASH}"


class Item(NamedTuple):
    name: str
    aside: str
    value: str


def counted(number: int, one: str, formats: Formats) -> str:
    return f"{formats.number(number)} {one}{'s' * (number != 1)}"


def headline(report: Report) -> dict[str, str]:
    """What was not measured is left out, never shown as zero."""
    sites, figures = report.sites, {}
    if report.is_of_account and any(sizes := [each.storage for each in sites]):
        figures["Storage"] = ("" if all(sizes) else "At least ") + _size(sum(sizes), report.formats)
    if report.visitors.by_site:
        figures["Visits"] = report.formats.number(report.visitors.visits.total())
    if (uptime := _uptime(sites, report.formats)) != UNKNOWN:
        figures["Uptime"] = uptime
    return figures | {
        "Updates": report.formats.number(sum(each.updates for each in sites)),
        "Backups": report.formats.number(sum(each.backups for each in sites)),
    }


def site_table(report: Report) -> list[list[str]]:
    """The headings, then a row for each site."""
    visits = report.visitors.by_site
    columns = {
        "Site": [each.name for each in report.sites],
        "Storage": [_size(each.storage, report.formats) if each.storage else UNKNOWN for each in report.sites],
        "Visits": [
            report.formats.number(visits[each.site_id]) if each.site_id in visits else UNKNOWN for each in report.sites
        ],
        "Uptime": [_uptime([each], report.formats) for each in report.sites],
        "Updates": [report.formats.number(each.updates) for each in report.sites],
        "Backups": [report.formats.number(each.backups) for each in report.sites],
    }
    shown = ([name, *columns[name]] for name in ("Site", *headline(report)))
    return [list(row) for row in zip(*shown, strict=True)]


def assurances(report: Report) -> Iterator[str]:
    sites = report.sites
    sentences = [
        ("Took {} of the files and the database.", "backup", sum(each.backups for each in sites)),
        ("Passed {}, in which a backup is restored and checked.", "drill", sum(each.passed_drills for each in sites)),
        ("Recorded {} of WordPress, plugins and themes.", "version", sum(each.quicksaves for each in sites)),
        ("Made {} of how the pages look.", "capture", sum(each.captures for each in sites)),
        ("Undid {} that did not pass our checks.", "update", sum(each.undone_updates for each in sites)),
        ("Ran {}.", "uptime check", sum(each.uptime.checks for each in sites)),
    ]
    return (sentence.format(counted(number, what, report.formats)) for sentence, what, number in sentences if number)


def changes(report: Report) -> list[Item]:
    """The same change on several sites is one item."""
    where: defaultdict[Change, list[str]] = defaultdict(list)
    for site in report.sites:
        for change in site.changes:
            where[change].append(site.name)
    items = []
    for change in sorted(where, key=lambda each: (UPDATABLE.index(each.kind), each.title.casefold())):
        names, aside = where[change], change.kind.capitalize()
        if len(report.sites) > 1:
            aside += f" · {names[0] if len(names) == 1 else counted(len(names), 'site', report.formats)}"
        items.append(Item(change.title, aside, _versions(change)))
    return items


def outages(report: Report) -> list[Item]:
    """Newest first."""
    found = [(outage, site.name) for site in report.sites for outage in site.uptime.outages]
    return [
        Item(
            f"{report.formats.day(outage.started_at)}, {outage.started_at:%H:%M} UTC",
            name if len(report.sites) > 1 else "",
            _length(outage.ended_at - outage.started_at) if outage.ended_at else "Not yet over",
        )
        for outage, name in sorted(found, key=lambda each: each[0].started_at, reverse=True)
    ]


def _versions(change: Change) -> str:
    if change.after is None:
        return "Removed"
    return f"Added {change.after}" if change.before is None else f"{change.before} → {change.after}"


def _uptime(sites: Sequence[Care], formats: Formats) -> str:
    """Rounded down, so that 100% means no outage at all."""
    watched, down = (sum(getattr(each.uptime, name) for each in sites) for name in ("watched_seconds", "down_seconds"))
    return f"{formats.number((watched - down) * 10_000 // watched / 100)}%" if watched else UNKNOWN


def _size(size: int, formats: Formats) -> str:
    if size >= 2**30:
        return f"{formats.number(round(size / 2**30, 1), decimals=1)} GB"
    return f"{formats.number(max(1, round(size / 2**20)))} MB"


def _length(span: timedelta) -> str:
    hours, minutes = divmod(max(1, round(span.total_seconds() / 60)), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"

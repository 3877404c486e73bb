"""Feeds of published vulnerabilities in WordPress, its plugins and its themes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from siteops_core.sdk.drivers import Driver, ability


@dataclass(frozen=True, kw_only=True)
class AffectedRange:
    """Versions of one product. An end that is None is open."""

    type: Literal["core", "plugin", "theme"]
    slug: str
    """`wordpress` for core."""
    lowest: str | None = None
    includes_lowest: bool = True
    highest: str | None = None
    includes_highest: bool = True
    patched_versions: Sequence[str] = ()
    remediation: str = ""


@dataclass(frozen=True, kw_only=True)
class Advisory:
    id: str
    """The feed's id for the advisory. It must stay the same from one download to the next."""
    title: str
    severity: Literal["critical", "high", "medium", "low"] | None
    """None if it has not been rated."""
    ranges: Sequence[AffectedRange]
    description: str = ""
    vuln_type: str = ""
    cve: str = ""
    cvss_score: float | None = None
    link: str = ""
    published_at: datetime | None = None
    copyrights: Mapping[str, Any] = field(default_factory=dict)
    """The notices that the publisher wants shown with each copy of the record."""


class AdvisoryFeed(Driver):
    """Lists known vulnerabilities."""

    kind = "advisories"

    @ability
    def advisories(self) -> Iterator[Advisory]:
        """The whole feed, one record at a time. Raise an error sooner than end early: it replaces the last one."""
        raise NotImplementedError

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.base.clock import now
from siteops_core.base.tables import Record, Timestamped
from siteops_core.wordpress.components import ComponentType
from siteops_core.wordpress.inventory.terms import Severity


class Feed(Record):
    """One import. The newest that is complete is the one in use, so a broken one never shows."""

    __tablename__ = "advisory_feeds"

    feed_id: Mapped[int] = mapped_column(primary_key=True)
    source: Mapped[str]
    started_at: Mapped[datetime] = mapped_column(default=now)
    completed_at: Mapped[datetime | None]
    count: Mapped[int] = mapped_column(default=0)
    error: Mapped[str] = mapped_column(default="")


class Attribution(Record):
    """Nearly all records carry the same long notices, which are kept once."""

    __tablename__ = "advisory_attributions"

    digest: Mapped[str] = mapped_column(primary_key=True)
    copyrights: Mapped[dict[str, Any]]


class Flaw(Record):
    """An advisory as it concerns one range of one product's versions."""

    __tablename__ = "advisory_flaws"
    __table_args__ = (Index(None, "feed_id", "slug", "severity"),)

    flaw_id: Mapped[int] = mapped_column(primary_key=True)
    feed_id: Mapped[int] = mapped_column(ForeignKey("advisory_feeds.feed_id", ondelete="CASCADE"))
    type: Mapped[ComponentType]
    slug: Mapped[str]
    """In lower case."""
    severity: Mapped[Severity | None]
    lowest: Mapped[str | None]
    includes_lowest: Mapped[bool]
    highest: Mapped[str | None]
    includes_highest: Mapped[bool]
    advisory: Mapped[str]
    """The feed's id."""
    title: Mapped[str]
    vuln_type: Mapped[str]
    cve: Mapped[str]
    cvss_score: Mapped[float | None]
    link: Mapped[str]
    published_at: Mapped[datetime | None]
    patched_versions: Mapped[list[str]]
    remediation: Mapped[str]
    attribution: Mapped[str] = mapped_column(ForeignKey("advisory_attributions.digest"))
    description: Mapped[str]


class Progress(StrEnum):
    NEW = "new"
    INVESTIGATING = "investigating"
    REPORTED = "reported"
    RESOLVED = "resolved"


class Tracking(Timestamped, Record):
    __tablename__ = "threat_tracking"
    __table_args__ = (UniqueConstraint("slug", "type", "version"),)

    tracking_id: Mapped[int] = mapped_column(primary_key=True)
    type: Mapped[ComponentType]
    slug: Mapped[str]
    version: Mapped[str]
    status: Mapped[Progress]
    notes: Mapped[list[Any]] = mapped_column(default=list)
    resolved_at: Mapped[datetime | None]

from datetime import datetime

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from siteops_core.base.tables import Record, Timestamped
from siteops_core.wordpress.components import ComponentType
from siteops_core.wordpress.inventory.terms import Severity


class AuditedBuild(Record):
    """One auditor's verdict on one exact content."""

    __tablename__ = "audited_builds"
    __table_args__ = (UniqueConstraint("hash", "model"),)

    audited_build_id: Mapped[int] = mapped_column(primary_key=True)
    hash: Mapped[str]
    model: Mapped[str]
    """Who audited it."""
    type: Mapped[ComponentType]
    slug: Mapped[str]
    version: Mapped[str]
    display_name: Mapped[str]
    severity: Mapped[Severity | None]
    """The worst that was found. None is clean."""
    malware: Mapped[bool]
    key_issue: Mapped[str]
    scope: Mapped[str]
    date: Mapped[datetime]
    public: Mapped[bool]
    """Otherwise it is embargoed, and only administrators learn of it."""

    findings: Mapped[list["BuildFinding"]] = relationship(
        order_by="BuildFinding.build_finding_id", cascade="all, delete-orphan", passive_deletes=True
    )


class BuildFinding(Record):
    __tablename__ = "build_findings"

    build_finding_id: Mapped[int] = mapped_column(primary_key=True)
    audited_build_id: Mapped[int] = mapped_column(
        ForeignKey("audited_builds.audited_build_id", ondelete="CASCADE"), index=True
    )
    finding_code: Mapped[str]
    severity: Mapped[Severity]
    elevated: Mapped[bool]
    """Counted by default."""
    title: Mapped[str]
    vuln_type: Mapped[str]
    cve: Mapped[str]
    cvss_score: Mapped[float | None]
    source: Mapped[str]
    wordfence_link: Mapped[str]
    discovered_at: Mapped[datetime | None]
    recommendation: Mapped[str]
    description: Mapped[str]


class Patch(Timestamped, Record):
    __tablename__ = "security_patches"
    __table_args__ = (UniqueConstraint("slug", "type", "version"),)

    security_patch_id: Mapped[int] = mapped_column(primary_key=True)
    type: Mapped[ComponentType]
    slug: Mapped[str]
    version: Mapped[str]
    """The flawed one."""
    title: Mapped[str] = mapped_column(default="")
    patched_version: Mapped[str]
    download_url: Mapped[str]
    description: Mapped[str] = mapped_column(default="")
    severity: Mapped[str] = mapped_column(default="")
    public: Mapped[bool] = mapped_column(default=True)

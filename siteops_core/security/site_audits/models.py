from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from siteops_core.base.tables import Record, Timestamped
from siteops_core.sites.models import Environment, Site
from siteops_core.wordpress.inventory.terms import Severity


class AuditStatus(StrEnum):
    REQUESTED = "requested"
    IN_PROGRESS = "in_progress"
    CLEAN = "clean"
    ISSUES_FOUND = "issues_found"
    COMPROMISED = "compromised"
    REMEDIATED = "remediated"

    @property
    def is_final(self) -> bool:
        return self not in (AuditStatus.REQUESTED, AuditStatus.IN_PROGRESS)


class ReportType(StrEnum):
    SECURITY_AUDIT = "security_audit"
    MALWARE_INCIDENT = "malware_incident"
    PERFORMANCE_REVIEW = "performance_review"
    ACCESSIBILITY_AUDIT = "accessibility_audit"
    DEBUG_REPORT = "debug_report"
    INCIDENT_REPORT = "incident_report"

    @property
    def words(self) -> str:
        return self.replace("_", " ")


class FilesystemStatus(StrEnum):
    CLEAN = "clean"
    WARN = "warn"
    CRITICAL = "critical"


class FindingStatus(StrEnum):
    OPEN = "open"
    RESOLVED = "resolved"


class SiteAudit(Timestamped, Record):
    __tablename__ = "site_audits"

    site_audit_id: Mapped[int] = mapped_column(primary_key=True)
    site_id: Mapped[int] = mapped_column(ForeignKey("sites.site_id", ondelete="CASCADE"), index=True)
    environment_id: Mapped[int | None] = mapped_column(
        ForeignKey("environments.environment_id", ondelete="SET NULL"), index=True
    )
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.user_id", ondelete="SET NULL"))
    """Who asked for it, or began it."""
    status: Mapped[AuditStatus]
    report_type: Mapped[ReportType]
    report_title: Mapped[str] = mapped_column(default="")
    filesystem_status: Mapped[FilesystemStatus | None]
    wp_version: Mapped[str]
    php_version: Mapped[str]
    plugins_count: Mapped[int]
    completed_at: Mapped[datetime | None]
    report_path: Mapped[str | None] = mapped_column(unique=True)
    summary: Mapped[str] = mapped_column(default="")
    notes: Mapped[str] = mapped_column(default="")
    parts: Mapped[dict[str, Any]] = mapped_column(default=dict, deferred=True, sort_order=2)
    """The lists that the report is made of, by their field's name."""
    published_html: Mapped[str | None] = mapped_column(deferred=True, sort_order=2)

    site: Mapped[Site] = relationship()
    environment: Mapped[Environment | None] = relationship()
    findings: Mapped[list["AuditFinding"]] = relationship(
        order_by="AuditFinding.site_audit_finding_id", cascade="all, delete-orphan", passive_deletes=True
    )


class AuditFinding(Timestamped, Record):
    __tablename__ = "site_audit_findings"

    site_audit_finding_id: Mapped[int] = mapped_column(primary_key=True)
    site_audit_id: Mapped[int] = mapped_column(ForeignKey("site_audits.site_audit_id", ondelete="CASCADE"), index=True)
    severity: Mapped[Severity]
    status: Mapped[FindingStatus]
    resolved_at: Mapped[datetime | None]
    title: Mapped[str]
    description: Mapped[str]
    """HTML as it was sent. It is sanitised whenever it is shown."""
    recommendation: Mapped[str]
    resolution: Mapped[str]
    evidence: Mapped[list[Any]]

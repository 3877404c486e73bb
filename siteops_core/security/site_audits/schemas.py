from typing import Annotated, Literal

import nh3
from pydantic import AfterValidator, Field
from typing_extensions import TypedDict

from siteops_core.base.schemas import BlankIsNone, Count, Id, Input, Name, OptionalId, Reply, Text, TimeText, blank_is
from siteops_core.security.site_audits.blocks import Block, Parts, Several, Words
from siteops_core.security.site_audits.models import AuditStatus, FilesystemStatus, FindingStatus, ReportType
from siteops_core.wordpress.inventory.terms import AnyCase, Severity

_TAGS = {
    *("p", "br", "hr", "a", "strong", "b", "em", "i", "del", "code", "pre", "blockquote", "h3", "h4"),
    *("ul", "ol", "li", "table", "thead", "tbody", "tr", "th", "td"),
}


def _sanitised(html: str) -> str:
    html = html.replace("<?", "&lt;?")  # HTML takes quoted PHP for a comment.
    return nh3.clean(html, tags=_TAGS, attributes={"a": {"href"}}, url_schemes={"http", "https", "mailto"})


class AuditChange(Parts):
    """A field that is left out stays as it is."""

    status: Annotated[AuditStatus, AnyCase] = AuditStatus.IN_PROGRESS
    report_type: Annotated[ReportType, AnyCase, blank_is(ReportType.SECURITY_AUDIT)] = ReportType.SECURITY_AUDIT
    report_title: Text = ""
    summary: Words = ""
    notes: Words = ""
    """Not part of the report."""
    filesystem_status: Annotated[FilesystemStatus | None, AnyCase, BlankIsNone] = None
    wp_version: Text = ""
    """It starts as the last sync had it, like `php_version` and `plugins_count`."""
    php_version: Text = ""
    plugins_count: Count = 0


class NewAudit(AuditChange):
    ignored = ("site_audit_id", "user_id", "issues_count", "report_path", "created_at", "updated_at", "completed_at")

    site_id: Id
    environment_id: OptionalId = None
    environment: Text = ""
    """In place of the id. With neither, it is Production."""


class AuditRequest(Input):
    site_id: OptionalId = None
    environment_id: OptionalId = None
    environment: Text = ""
    """In place of the id."""
    report_type: Annotated[Text, AnyCase, Field(json_schema_extra={"enum": list(ReportType)})] = ""
    notes: Annotated[str, Field(max_length=10_000), blank_is("")] = ""


class FindingChange(Input):
    """A field that is left out stays as it is."""

    severity: Annotated[Severity, AnyCase, blank_is(Severity.LOW)] = Severity.LOW
    status: Annotated[FindingStatus, AnyCase] = FindingStatus.OPEN
    title: Name = ""
    description: Words = ""
    """HTML."""
    evidence: Several[Block] = []
    recommendation: Words = ""
    resolution: Words = ""


class NewFinding(FindingChange):
    ignored = ("site_audit_finding_id", "site_audit_id", "resolved_at")

    title: Name


class FindingRecord(Reply):
    site_audit_finding_id: int
    site_audit_id: int
    severity: Severity
    status: FindingStatus
    title: str
    description: Annotated[str, AfterValidator(_sanitised)]
    """Sanitised HTML. Every other field is plain text."""
    evidence: list[Block]
    recommendation: str
    resolution: str
    resolved_at: TimeText | None
    created_at: TimeText
    updated_at: TimeText


class FindingCounts(TypedDict):
    critical: int
    high: int
    medium: int
    low: int
    open: int
    resolved: int
    total: int


class ListedAudit(Reply):
    site_audit_id: int
    site_id: int
    site_name: str
    environment_id: int | None
    environment: str
    home_url: str
    user_id: int | None
    status: AuditStatus
    report_type: ReportType
    report_title: str
    summary: str
    notes: str
    filesystem_status: FilesystemStatus | None
    wp_version: str
    php_version: str
    plugins_count: int
    issues_count: int
    finding_counts: FindingCounts
    report_path: str | None
    report_url: str | None
    created_at: TimeText
    updated_at: TimeText
    completed_at: TimeText | None


class FullAudit(Parts, ListedAudit):
    findings: list[FindingRecord]
    """Worst first."""
    report_is_stale: bool = False
    """The published copy differs from the report as it is now."""


class AuditId(Reply):
    site_audit_id: int


class AuditCancelled(AuditId):
    cancelled: Literal[True] = True


class AuditDeleted(AuditId):
    deleted: Literal[True] = True
    findings_deleted: int


class FindingId(Reply):
    site_audit_finding_id: int


class FindingDeleted(FindingId):
    deleted: Literal[True] = True


class Published(Reply):
    report_path: str
    report_url: str


class Unpublished(Reply):
    unpublished: Literal[True] = True

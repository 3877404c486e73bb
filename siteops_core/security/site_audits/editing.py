"""An audit's status follows its findings, and its times follow its status."""

from sqlalchemy import func, select

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.errors import Invalid
from siteops_core.security.site_audits.blocks import Parts
from siteops_core.security.site_audits.models import AuditFinding, AuditStatus, FindingStatus, ReportType, SiteAudit
from siteops_core.security.site_audits.schemas import AuditChange, FindingChange, NewFinding
from siteops_core.sites.models import PRODUCTION, Environment, Site
from siteops_core.wordpress.components import ComponentType
from siteops_core.wordpress.inventory.models import Component, Install


def environment_of(site: Site, environment_id: int | None, name: str) -> Environment:
    by_id = (each for each in site.environments if each.environment_id == environment_id)
    if found := next(by_id, None) if environment_id else site.environment(name or PRODUCTION):
        return found
    field = "environment_id" if environment_id else "environment"
    raise Invalid(field, "is not an environment of this site", code="invalid_environment")


def begin_audit(ctx: Context, environment: Environment, status: AuditStatus, report_type: ReportType) -> SiteAudit:
    plugins = select(func.count()).join_from(Install, Component).where(Component.type == ComponentType.PLUGIN)
    audit = SiteAudit(
        site_id=environment.site_id,
        environment_id=environment.environment_id,
        user_id=ctx.caller.user_id,
        status=status,
        report_type=report_type,
        wp_version=environment.core,
        php_version=environment.php_version,
        plugins_count=ctx.db.scalar(plugins.where(Install.environment_id == environment.environment_id)),
    )
    ctx.db.add(audit)
    ctx.db.flush()
    return audit


def change_audit(ctx: Context, audit: SiteAudit, change: AuditChange) -> None:
    ctx.locked(audit)
    sent = change.model_fields_set & AuditChange.model_fields.keys()
    if parts := sent & Parts.model_fields.keys():
        audit.parts = audit.parts | change.model_dump(mode="json", include=parts)
    for name in sent - parts - {"status"}:
        setattr(audit, name, getattr(change, name))
    if "status" in sent:
        is_open = any(each.status is FindingStatus.OPEN for each in audit.findings)
        if is_open and change.status in (AuditStatus.CLEAN, AuditStatus.REMEDIATED):
            raise Invalid("status", f"cannot be {change.status} while a finding is open")
        _set_status(audit, change.status)


def add_finding(ctx: Context, audit: SiteAudit, new: NewFinding) -> AuditFinding:
    ctx.locked(audit)
    finding = AuditFinding(**new.model_dump(), resolved_at=now() if new.status is FindingStatus.RESOLVED else None)
    audit.findings.append(finding)
    audit.updated_at = now()
    if new.status is FindingStatus.OPEN:
        _reopen(audit)
    if audit.status is AuditStatus.REQUESTED:  # Or cancelling the request would delete the finding.
        _set_status(audit, AuditStatus.IN_PROGRESS)
    ctx.db.flush()
    return finding


def change_finding(ctx: Context, audit: SiteAudit, finding: AuditFinding, change: FindingChange) -> None:
    ctx.locked(audit)
    before = ctx.locked(finding).status
    for name, value in change.model_dump(include=change.model_fields_set).items():
        setattr(finding, name, value)
    audit.updated_at = now()
    if finding.status is not before:
        finding.resolved_at = now() if finding.status is FindingStatus.RESOLVED else None
        if finding.status is FindingStatus.OPEN:
            _reopen(audit)
        elif all(each.status is FindingStatus.RESOLVED for each in audit.findings):
            _set_status(audit, AuditStatus.REMEDIATED)
    ctx.db.flush()


def _reopen(audit: SiteAudit) -> None:
    """A report must not call a site clean above an open finding."""
    if audit.status in (AuditStatus.CLEAN, AuditStatus.REMEDIATED):
        _set_status(audit, AuditStatus.ISSUES_FOUND)


def _set_status(audit: SiteAudit, status: AuditStatus) -> None:
    if not status.is_final:
        audit.completed_at = None
    elif status is not audit.status or audit.completed_at is None:
        audit.completed_at = now()
    audit.status = status

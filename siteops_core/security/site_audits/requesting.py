"""A customer asks for an audit, and may think better of it until the work begins."""

from sqlalchemy import exists, select

from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest, Forbidden, Invalid
from siteops_core.base.mail import Mail
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.organization.users.identity import current_user
from siteops_core.organization.users.operator import alert_operator
from siteops_core.security.site_audits.editing import begin_audit, environment_of
from siteops_core.security.site_audits.models import AuditStatus, ReportType, SiteAudit
from siteops_core.security.site_audits.schemas import AuditRequest
from siteops_core.sites.access import reach_site


def request_audit(ctx: Context, asked: AuditRequest) -> SiteAudit:
    if not asked.site_id or not (asked.environment_id or asked.environment):
        raise BadRequest("Send site_id, and environment_id or environment.", code="missing_params")
    if asked.report_type not in ("", *ReportType):
        raise Invalid("report_type", f"must be one of {', '.join(ReportType)}", code="invalid_report_type")
    kind = ReportType(asked.report_type or ReportType.SECURITY_AUDIT)
    site = ctx.locked(reach_site(ctx, asked.site_id))
    environment = environment_of(site, asked.environment_id, asked.environment)
    same = (SiteAudit.environment_id == environment.environment_id) & (SiteAudit.report_type == kind)
    if ctx.db.scalar(select(exists().where(same, SiteAudit.status == AuditStatus.REQUESTED))):
        raise BadRequest(f"The {kind.words} of {environment.label} is already requested.", code="already_requested")
    audit = begin_audit(ctx, environment, AuditStatus.REQUESTED, kind)
    audit.notes = asked.notes
    _announce(ctx, audit, Action.REQUESTED_AUDIT, "Requested", "Audit request")
    return audit


def cancel_request(ctx: Context, audit: SiteAudit) -> None:
    if not ctx.caller.is_admin and audit.user_id != ctx.caller.user_id:
        raise Forbidden("Only whoever asked for an audit, or an administrator, may cancel it.")
    if ctx.locked(audit).status is not AuditStatus.REQUESTED:
        raise BadRequest("The audit has begun, so it can no longer be cancelled.", code="not_cancellable")
    _announce(ctx, audit, Action.CANCELLED_AUDIT, "Cancelled", "Audit request cancelled")
    ctx.db.delete(audit)


def _announce(ctx: Context, audit: SiteAudit, action: Action, verb: str, subject: str) -> None:
    user, where = current_user(ctx), audit.environment.label if audit.environment else audit.site.name
    said = f"{verb} the {audit.report_type.words} of {where}"
    record(ctx, audit.site.subject, action, said, site_audit_id=audit.site_audit_id)
    facts = {"Site": where, "Audit": f"#{audit.site_audit_id}, {audit.report_type.words}"}
    facts |= {"By": f"{user.name}, {user.email}"}
    alert_operator(ctx, Mail(f"{subject}: {audit.site.name}", [audit.notes] if audit.notes else [], facts))

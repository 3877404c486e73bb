from typing import Any

from pyramid.response import Response
from sqlalchemy import select

from siteops_core.base.caller import Right
from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.errors import Forbidden, NotFound
from siteops_core.base.web.endpoints import Lookup, endpoint, finder
from siteops_core.security.site_audits import editing, publishing, requesting
from siteops_core.security.site_audits.models import AuditFinding, SiteAudit
from siteops_core.security.site_audits.reading import full_audit, list_audits
from siteops_core.security.site_audits.schemas import (
    AuditCancelled,
    AuditChange,
    AuditDeleted,
    AuditId,
    AuditRequest,
    FindingChange,
    FindingDeleted,
    FindingId,
    FindingRecord,
    FullAudit,
    ListedAudit,
    NewAudit,
    NewFinding,
    Published,
    Unpublished,
)
from siteops_core.sites.access import reach_site, reachable
from siteops_core.sites.models import Site

AUDIT = "/site-audits/{site_audit_id}"
FINDING = AUDIT + "/findings/{site_audit_finding_id}"


@finder("site_audit_id")
def find_audit(ctx: Context, lookup: Lookup) -> SiteAudit:
    wanted = select(SiteAudit).join(SiteAudit.site).where(SiteAudit.site_audit_id == lookup.id)
    if audit := ctx.db.scalar(wanted if ctx.caller.is_admin else wanted.where(reachable(ctx.caller, lookup.right))):
        return audit
    if ctx.caller.is_admin:
        raise NotFound(f"There is no audit {lookup.id}.")
    raise Forbidden("There is no such audit, or you have no access to it.")


@finder("site_audit_finding_id")
def find_finding(ctx: Context, lookup: Lookup) -> AuditFinding:
    audit, finding = lookup.parent(SiteAudit), ctx.db.get(AuditFinding, lookup.id)
    if audit and finding and finding.site_audit_id == audit.site_audit_id:
        return finding
    raise NotFound(f"The audit has no finding {lookup.id}.")


def editable_audit(ctx: Context, audit: SiteAudit) -> dict[str, Any]:
    shown = full_audit(ctx, audit).model_dump(mode="json")
    findings = {f"finding {each['site_audit_finding_id']}": each for each in shown["findings"]}
    return {name: shown[name] for name in AuditChange.model_fields} | findings


@endpoint("GET", "/site-audits", needs=Right.SITES)
def list_all_audits(ctx: Context) -> list[ListedAudit]:
    """The audits of the caller's sites, newest first."""
    return list_audits(ctx, reachable(ctx.caller))


@endpoint("GET", "/sites/{site_id}/site-audits", needs=Right.SITES)
def list_site_audits(ctx: Context, site: Site) -> list[ListedAudit]:
    """The site's audits, newest first."""
    return list_audits(ctx, SiteAudit.site_id == site.site_id)


@endpoint("POST", "/site-audits", needs=Right.STAFF)
def create_audit(ctx: Context, body: NewAudit) -> AuditId:
    """Begin an audit."""
    environment = editing.environment_of(reach_site(ctx, body.site_id), body.environment_id, body.environment)
    audit = editing.begin_audit(ctx, environment, body.status, body.report_type)
    editing.change_audit(ctx, audit, body)
    return AuditId.model_validate(audit)


@endpoint("POST", "/site-audits/request", needs=Right.SITES)
def request_audit(ctx: Context, body: AuditRequest) -> AuditId:
    """Ask the operator for an audit."""
    return AuditId.model_validate(requesting.request_audit(ctx, body))


@endpoint("POST", AUDIT + "/cancel", needs=Right.SITES)
def cancel_audit(ctx: Context, audit: SiteAudit) -> AuditCancelled:
    """Cancel a request for an audit, which deletes it."""
    requesting.cancel_request(ctx, audit)
    return AuditCancelled(site_audit_id=audit.site_audit_id)


@endpoint("GET", AUDIT, needs=Right.SITES, versioned=editable_audit)
def show_audit(ctx: Context, audit: SiteAudit) -> FullAudit:
    """An audit, with its findings."""
    return publishing.with_staleness(ctx, audit)


@endpoint("PUT", AUDIT, needs=Right.STAFF, versioned=editable_audit)
def change_audit(ctx: Context, audit: SiteAudit, body: AuditChange) -> FullAudit:
    """Change the fields that are sent."""
    editing.change_audit(ctx, audit, body)
    return publishing.with_staleness(ctx, audit)


@endpoint("DELETE", AUDIT, needs=Right.STAFF)
def delete_audit(ctx: Context, audit: SiteAudit) -> AuditDeleted:
    """Delete an audit, its findings and its published report."""
    deleted = AuditDeleted(site_audit_id=audit.site_audit_id, findings_deleted=len(ctx.locked(audit).findings))
    ctx.db.delete(audit)
    return deleted


@endpoint("POST", AUDIT + "/findings", needs=Right.STAFF)
def add_finding(ctx: Context, audit: SiteAudit, body: NewFinding) -> FindingId:
    """Add a finding."""
    return FindingId.model_validate(editing.add_finding(ctx, audit, body))


@endpoint("PUT", FINDING, needs=Right.STAFF, versioned=editable_audit)
def change_finding(ctx: Context, audit: SiteAudit, finding: AuditFinding, body: FindingChange) -> FindingRecord:
    """Change a finding. Resolving the last open one makes the audit `remediated`."""
    editing.change_finding(ctx, audit, finding, body)
    return FindingRecord.model_validate(finding)


@endpoint("DELETE", FINDING, needs=Right.STAFF)
def delete_finding(ctx: Context, audit: SiteAudit, finding: AuditFinding) -> FindingDeleted:
    """Delete a finding."""
    ctx.locked(audit).updated_at = now()
    ctx.db.delete(finding)
    return FindingDeleted(site_audit_finding_id=finding.site_audit_finding_id)


@endpoint("GET", AUDIT + "/html", needs=Right.SITES, media_type="text/html")
def show_report(ctx: Context, audit: SiteAudit) -> Response:
    """The report as it is now."""
    return publishing.report_page(publishing.report_html(ctx, audit))


@endpoint("POST", AUDIT + "/publish", needs=Right.OWN_SITES)
def publish_report(ctx: Context, audit: SiteAudit) -> Published:
    """Publish a copy of the report at an address that needs no login. Publishing again updates the copy."""
    return publishing.publish(ctx, audit)


@endpoint("DELETE", AUDIT + "/publish", needs=Right.OWN_SITES)
def unpublish_report(ctx: Context, audit: SiteAudit) -> Unpublished:
    """Take the published report down. Its address never works again."""
    publishing.unpublish(ctx, audit)
    return Unpublished()

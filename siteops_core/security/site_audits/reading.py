from collections import defaultdict

from sqlalchemy import ColumnElement, func, select

from siteops_core.base.context import Context
from siteops_core.base.paging import on_page
from siteops_core.base.stored_values import public_url
from siteops_core.security.site_audits.models import AuditFinding, SiteAudit
from siteops_core.security.site_audits.schemas import FindingCounts, FindingRecord, FullAudit, ListedAudit
from siteops_core.sites.models import Environment, Site

_COLUMNS = [each for each in SiteAudit.__table__.columns if each.name in ListedAudit.model_fields]


def reports_url(ctx: Context) -> str:
    return f"{public_url(ctx)}/reports/"


def list_audits(ctx: Context, chosen: ColumnElement[bool]) -> list[ListedAudit]:
    """`chosen` may speak of `SiteAudit` and `Site`. Newest first."""
    audits = select(SiteAudit.site_audit_id).join(SiteAudit.site).where(chosen)
    if ctx.page:
        ids = ctx.db.scalars(on_page(ctx, audits.order_by(SiteAudit.site_audit_id.desc()))).all()
        audits = audits.where(SiteAudit.site_audit_id.in_(ids))
    group = (AuditFinding.site_audit_id, AuditFinding.severity, AuditFinding.status)
    counted = select(*group, func.count()).where(AuditFinding.site_audit_id.in_(audits)).group_by(*group)
    counts: defaultdict[int, dict[str, int]] = defaultdict(lambda: dict.fromkeys(FindingCounts.__annotations__, 0))
    for audit_id, severity, status, count in ctx.db.connection().execute(counted).all():
        for name in (severity, status, "total"):
            counts[audit_id][name] += count
    wanted = audits.outerjoin(SiteAudit.environment).with_only_columns(
        *_COLUMNS,
        Site.name.label("site_name"),
        *(func.coalesce(each, "").label(each.key) for each in (Environment.environment, Environment.home_url)),
    )
    rows, base = ctx.db.connection().execute(wanted.order_by(SiteAudit.site_audit_id.desc())), reports_url(ctx)
    names, listed = list(rows.keys()), []
    for row in rows.all():
        fields = dict(zip(names, row, strict=True))
        own, path = counts[fields["site_audit_id"]], fields["report_path"]
        fields |= {"finding_counts": own, "issues_count": own["total"], "report_url": path and base + path}
        listed.append(ListedAudit.model_validate(fields))
    return listed


def full_audit(ctx: Context, audit: SiteAudit) -> FullAudit:
    ctx.db.flush()
    [listed] = list_audits(ctx, SiteAudit.site_audit_id == audit.site_audit_id)
    findings = [FindingRecord.model_validate(each) for each in audit.findings]
    findings.sort(key=lambda each: -each.severity.rank)
    return FullAudit(**vars(listed), **audit.parts, findings=findings)

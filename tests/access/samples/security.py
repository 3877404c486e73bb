"""Audit coverage, patches and site audits."""

from siteops_core.base.caller import Right
from tests.access import OWNER_ONLY, Sample, record


@record("requested_audit", Right.SITES)
def requested_audit(tenant, report_type="debug_report"):
    asked = {"site_id": tenant.site.site_id, "environment": "staging", "notes": tenant.mark(Right.SITES)}
    return tenant.owner.post("/site-audits/request", asked | {"report_type": report_type})["site_audit_id"]


@record("site_audit_id", Right.SITES)
def site_audit(tenant):
    audit_id = requested_audit(tenant, "security_audit")
    tenant.siteops.admin.put(f"/site-audits/{audit_id}", {"status": "in_progress"})
    tenant.owner.post(f"/site-audits/{audit_id}/publish")
    return audit_id


SAMPLES = {
    "GET /sites/{site_id}/environments/{environment_id}/audit-coverage/{hash}": Sample(
        path={"hash": "0" * 64}, answers=404
    ),
    "POST /security-patches/check": Sample({"components": [{"slug": "forms", "version": "1.0"}]}),
    "POST /site-audits/request": Sample({"site_id": "{site_id}", "environment_id": "{environment_id}"}),
    "POST /site-audits/{site_audit_id}/cancel": Sample(path={"site_audit_id": "{requested_audit}"}, needs=OWNER_ONLY),
}

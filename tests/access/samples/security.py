"""Audit coverage, patches and site audits."""

from tests.access import Sample

SAMPLES = {
    "GET /sites/{site_id}/environments/{environment_id}/audit-coverage/{hash}": Sample(
        path={"hash": "0" * 64}, answers=404
    ),
    "POST /security-patches/check": Sample({"components": [{"slug": "forms", "version": "1.0"}]}),
}

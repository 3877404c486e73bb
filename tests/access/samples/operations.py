"""Files, logs, login links, recipes, scripts and timelines."""

import gzip

from siteops_core.base.caller import Right
from siteops_core.base.file_store import FileStore
from siteops_core.wordpress.logs.models import ArchivedLog
from tests.access import OWNER_ONLY, Sample, record

_LOG = "error.log-2026-03-05-1772668800.gz"
_RUN_AT = {"date": "2090-01-01", "time": "12:00", "timezone": "UTC"}


@record("recipe_id", OWNER_ONLY)
def recipe(tenant):
    return tenant.owner.post("/recipes", {"title": tenant.mark(OWNER_ONLY), "content": "true"})[0]["recipe_id"]


@record("script_id", Right.OWN_SITES)
def script(tenant):
    body = {"environment_id": tenant["environment_id"], "code": tenant.mark(Right.OWN_SITES), "run_at": _RUN_AT}
    return tenant.owner.post("/scripts/schedule", body)["script_id"]


@record("process_log_id", Right.SITES)
def entry(tenant):
    body = {"site_ids": [tenant["site_id"]], "description": tenant.mark(Right.SITES)}
    return tenant.owner.post("/process-logs", body)[str(tenant["site_id"])][0]["process_log_id"]


@record("archived_log", Right.PUBLIC)
def archived_log(tenant):
    log = ArchivedLog(environment_id=tenant["environment_id"], type="error", epoch=1772668800, name=_LOG, size=1)
    with tenant.siteops.installation.part(FileStore).writing(log.key) as file:
        file.write(gzip.compress(tenant.mark(Right.SITES).encode()))
    with tenant.siteops.installation.writing() as ctx:
        ctx.db.add(log)
    return _LOG


SAMPLES = {
    "POST /sites/bulk-tools": Sample({"tool": "activate", "async": True, "environments": ["{environment_id}"]}),
    "DELETE /environment/{environment_id}/files": Sample({"path": "a"}),
    "POST /sites/{site_id}/{environment}/logs/fetch": Sample({"file": "error.log"}),
    "GET /site/{site_id}/{environment}/logs-archive/download": Sample(query={"file": "{archived_log}"}),
    "GET /site/{site_id}/{environment}/logs-archive/view": Sample(query={"file": "{archived_log}"}),
    "GET /archived-logs/{log_ticket}": Sample(path={"log_ticket": "forged.ticket"}, answers=403),
    "GET /sites/{site_id}/{environment}/magiclogin/{wordpress_user}": Sample(path={"wordpress_user": "1"}),
    "POST /recipes": Sample({"title": "New", "content": "true"}),
    "POST /scripts/schedule": Sample({"environment_id": "{environment_id}", "code": "true", "run_at": _RUN_AT}),
    "POST /process-logs": Sample({"site_ids": ["{site_id}"], "description": "Note"}),
    "POST /process-logs/{process_log_id}": Sample({"websites": [{"site_id": "{site_id}"}]}, needs=OWNER_ONLY),
    "DELETE /process-logs/{process_log_id}": Sample(needs=OWNER_ONLY),
}

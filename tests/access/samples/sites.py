"""Sites, their inventory, commands and jobs."""

from siteops_core.base.caller import Right
from tests.access import OWNER_ONLY, Sample, record

record("account_id", Right.LOGIN)(lambda tenant: tenant.account_id)
record("environment", Right.PUBLIC)(lambda tenant: "production")
record("environment_id", Right.SITES)(lambda tenant: tenant.site.environment_id)
record("staging_id", Right.SITES)(lambda tenant: tenant.site.staging_id)
record("site_slug", Right.SITES)(lambda tenant: tenant.site.slug)


@record("site_id", Right.SITES)
def synced_site(tenant):
    mark = tenant.mark(Right.SITES)
    installed = {"common": "1.0", "patched": f"1.0-{mark}", mark: "1.0"}
    plugins = [{"name": name, "status": "active", "version": version} for name, version in installed.items()]
    users = [{"ID": 1, "user_login": mark, "roles": "administrator"}]
    tenant.siteops.sync(tenant.site, plugins=plugins, themes=[], users=users, token=tenant.mark(Right.ADMIN))
    return tenant.site.site_id


@record("job_token", OWNER_ONLY)
def ended_job(tenant):
    token = tenant.owner.run("true", tenant["environment_id"], **{"async": True})["token"]
    tenant.owner.delete(f"/my-jobs/{token}")
    return token


_FILTER = {"name": "common+plugins", "versions": "1.0+common+plugins", "statuses": "active+common+plugins"}
SAMPLES = {
    "POST /me/views": Sample({"name": "Shops", "filters": {"label": "shop"}}),
    "DELETE /me/views": Sample({"name": "Shops"}),
    "GET /openapi.json": Sample(),
    "GET /reference": Sample(),
    "POST /api": Sample({"command": "site-get-raw", "site_id": "{site_id}", "token": ""}, answers=404),
    "GET /activity-logs": [Sample(), Sample(query={"account_id": "{account_id}"})],
    "GET /sites/{site_id}": [Sample(), Sample(path={"site_id": "{site_slug}"})],
    "POST /sites/{site_id}": Sample({"details": {"removed": True}}),
    "POST /sites/fetch": [Sample({"post_id": "{site_id}"}), Sample({"post_ids": ["{site_id}"]}, skips=True)],
    "POST /run/code": [
        Sample({"code": "true", "async": True, "environments": ["{environment_id}", "{staging_id}"]}),
        Sample({"code": "true", "async": True, "environments": [{"site_id": "{site_id}", "environment": "staging"}]}),
        Sample({"code": "true", "async": True, "select": {"site_ids": ["{site_id}"]}}),
    ],
    "POST /sites/cli": Sample({"command": "sync-data", "async": True, "post_id": ["{site_id}"]}),
    "POST /targets": Sample({"select": {"site_ids": ["{site_id}"]}}, skips=True),
    "POST /filters/sites": Sample({"plugins": ["common"]}),
    "GET /filters/{name}/sites": Sample(path=_FILTER),
    "GET /filters/{name}/sites/statuses={statuses}": Sample(path=_FILTER),
    "GET /filters/{name}/sites/versions={versions}": Sample(path=_FILTER),
    "GET /filters/{name}/sites/versions={versions}/statuses={statuses}": Sample(path=_FILTER),
    "GET /filters/{name}/statuses": Sample(path={"name": "patched"}),
    "GET /filters/{name}/versions": Sample(path={"name": "patched"}),
}

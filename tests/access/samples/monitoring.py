"""Uptime, performance, captures and webhooks."""

from siteops_core.base.caller import Right
from siteops_core.base.clock import as_unix, now
from siteops_core.base.file_store import FileStore
from siteops_core.monitoring.captures.files import file_key
from siteops_core.monitoring.performance.models import Sample as PerformanceSample
from tests.access import OWNER_ONLY, Sample, record

ENVIRONMENT = "/sites/{site_id}/{environment}"
RECEIVER = "https://receiver.example.test"


@record("capture_image", Right.PUBLIC)
def monitored_site(tenant):
    path, mark = f"/sites/{tenant['site_id']}/production", tenant.mark(Right.SITES)
    tenant.owner.post(f"{path}/monitor", {"monitor": 1})
    tenant.owner.post(f"{path}/captures", {"pages": [mark], "auth": {"username": mark, "password": mark}})
    capture = {"git_commit": "abcdef0", "created_at": "1700000000"}
    tenant.siteops.ingest("new-capture", tenant["site_id"], capture, environment="production")
    name = "1700000000_abcdef0_thumb-100.jpg"
    with FileStore(tenant.siteops.installation).writing(file_key(tenant["environment_id"], name)) as file:
        file.write(mark.encode())
    with tenant.siteops.installation.writing() as ctx:
        ctx.db.add(PerformanceSample(environment_id=tenant["environment_id"], time=as_unix(now()), code=200))
    return name


@record("webhook_id", OWNER_ONLY)
def own_webhook(tenant):
    url = f"{RECEIVER}/{tenant.mark(OWNER_ONLY)}"
    return tenant.owner.post("/webhooks", {"url": url, "events": ["webhook.test"]})["webhook_id"]


@record("delivery_id", OWNER_ONLY)
def own_delivery(tenant):
    return tenant.owner.post(f"/webhooks/{tenant['webhook_id']}/test")["delivery_id"]


SAMPLES = {
    f"POST {ENVIRONMENT}/monitor": Sample({"monitor": 0}),
    f"POST {ENVIRONMENT}/captures": Sample({"pages": []}),
    f"POST {ENVIRONMENT}/performance-monitor": Sample({"enabled": True}),
    "GET /uploads/{folder_slug}_{site_id}/{environment}/{image_kind}/{image}": Sample(
        path={"folder_slug": "any", "image_kind": "screenshots", "image": "{capture_image}"}
    ),
    "POST /webhooks": Sample({"url": RECEIVER}),
    "PUT /webhooks/{webhook_id}": Sample({"enabled": False}),
}

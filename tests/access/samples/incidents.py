"""Alerts, channels and incidents."""

from siteops_core.base.caller import Right
from siteops_core.base.clock import now
from siteops_core.incidents.models import Incident
from siteops_core.monitoring.uptime.models import Outage
from siteops_core.sites.models import Environment
from tests.access import OWNER_ONLY, Sample, record

RECEIVER = "https://receiver.example.test"


@record("alert_id", Right.SITES)
def alert(tenant):
    environment_id = tenant["environment_id"]
    with tenant.siteops.installation.writing() as ctx:
        ctx.db.get_one(Environment, environment_id).sync_error = tenant.mark(Right.SITES)
    tenant.siteops.run_recurring("alerts")
    return tenant.owner.get("/alerts?kind=unreachable")[0]["alert_id"]


@record("incident_id", Right.SITES)
def incident(tenant):
    outage = Outage(environment_id=tenant["environment_id"], started_at=now(), problem=tenant.mark(Right.SITES))
    cause, remedies = (
        {"kind": "maintenance", "message": "Left"},
        [{"name": "clear_maintenance", "summary": "Delete it"}],
    )
    with tenant.siteops.installation.writing() as ctx:
        ctx.db.add(made := Incident(outage=outage, diagnosis={"cause": cause, "remedies": remedies}))
    return made.incident_id


@record("channel_id", OWNER_ONLY)
def channel(tenant):
    return tenant.owner.post("/channels", {"name": tenant.mark(OWNER_ONLY), "address": "http://127.0.0.1:1"})[
        "channel_id"
    ]


SAMPLES = {
    "POST /channels": Sample({"name": "Chat", "address": RECEIVER, "account_ids": ["{account_id}"]}),
    "PUT /channels/{channel_id}": Sample({"severity": "low"}),
    "POST /incidents/{incident_id}/mend": Sample({"async": True}),
    "POST /incidents/{incident_id}/diagnose": Sample({"async": True}),
}

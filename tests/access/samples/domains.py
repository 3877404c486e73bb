"""Domains, their zones and their registrars."""

from dataclasses import asdict

from siteops_core.base.caller import Right
from siteops_core.sdk.testing.registrar import CONTACT
from tests.access import Sample, record
from tests.fakes.dns_vendors import FakeConstellix
from tests.fakes.server import Answer


def vendor(tenant, fake):
    """The one fake of its class that both tenants use."""
    known = vars(tenant.siteops).setdefault("vendors", {})
    if fake not in known:
        known[fake] = tenant.cleanup.enter_context(fake())
        tenant.siteops.configure(**known[fake].settings)
    return known[fake]


@record("domain_name", Right.DOMAINS)
def domain_name(tenant):
    return f"{tenant.mark(Right.DOMAINS)}.example"


@record("domain_id", Right.DOMAINS)
def domain(tenant):
    dns = vendor(tenant, FakeConstellix)
    # The trial takes back rows and not what a vendor holds, so this one forgets nothing.
    dns.fault = lambda call: call.method == "DELETE" and Answer(204)
    added = tenant.owner.post("/domains", {"name": tenant["domain_name"], "site_id": tenant.site.site_id})
    tenant.siteops.admin.post(f"/domain/{added['domain_id']}/confirm")
    return added["domain_id"]


@record("remote_id", Right.DOMAINS)
def zone(tenant):
    return tenant.owner.get(f"/domain/{tenant['domain_id']}")["remote_id"]


@record("record_id", Right.DOMAINS)
def dns_record(tenant):
    text = {"type": "TXT", "name": "note", "value": tenant.mark(Right.DOMAINS)}
    return tenant.owner.post(f"/dns/{tenant['domain_id']}/records", text, expect=201)["data"]["id"]


@record("dns_change_id", Right.DOMAINS)
def dns_change(tenant):
    text = {"type": "TXT", "name": "undone", "value": "x"}
    tenant.owner.post(f"/dns/{tenant['domain_id']}/records", text, expect=201)
    return tenant.owner.get("/activity-logs?entity_type=dns_record")["items"][0]["activity_log_id"]


# A bulk reply repeats the record id that was sent, so the refusal of a foreign one is in the tests of records.
_NEW = {"record_status": "new-record", "record_type": "A", "record_name": "bulk", "record_value": "192.0.2.1"}
SAMPLES = {
    "POST /domains": Sample(
        {"name": "new.example", "site_id": "{paying_site_id}", "create_dns_zone": False}, needs=Right.DOMAINS
    ),
    "POST /domain/{domain_id}/update-site-link": Sample({"site_id": "{site_id}"}, needs=Right.MANAGE_USERS),
    "POST /domain/{domain_id}/undo": Sample({"activity_log_id": "{dns_change_id}"}),
    "POST /domain/{domain_id}/renewal": Sample({"auto_renew": True}),
    "POST /domains/import": Sample({"domain": "{domain_name}", "zone": "www A 192.0.2.1"}),
    "POST /dns/{domain_id}/records": Sample({"type": "A", "name": "", "value": "192.0.2.1"}),
    "PUT /dns/{domain_id}/records/{record_id}": Sample({"type": "TXT", "name": "note", "value": "other"}),
    "POST /dns/{remote_id}/bulk": Sample({"record_updates": [_NEW]}),
    "GET /domain/{domain_id}/{switch}": Sample(path={"switch": "lock_maybe"}, answers=404),
    "POST /domain/{domain_id}/contacts": Sample({"contacts": {"owner": asdict(CONTACT)}}),
    "POST /domain/{domain_id}/nameservers": Sample({"nameservers": ["a.example.net", "b.example.net"]}),
}
record("paying_site_id", Right.DOMAINS)(lambda tenant: tenant.site.site_id)

"""Forwarding and sending."""

from siteops_core.base.caller import Right
from tests.access import Sample, record
from tests.access.samples.domains import vendor
from tests.fakes.mail_vendors import FakeMailgun
from tests.fakes.server import Answer


class Unforgetting(FakeMailgun):
    """The trial takes back rows and not what a vendor holds."""

    def _usual(self, call):
        if call.method == "DELETE":
            return Answer(200, {})
        if call.method == "POST" and b"passing" in call.body:
            return Answer(200, self.routes.pop(super()._usual(call).body["route"]["id"]))
        return super()._usual(call)


@record("sending_name", Right.DOMAINS)
def sending_name(tenant):
    vendor(tenant, Unforgetting)
    name = f"mg.{tenant['domain_name']}"
    tenant.owner.post(f"/domain/{tenant['domain_id']}/mailgun/setup", {"domain": name})
    tenant.siteops.admin.put(f"/sites/{tenant.site.site_id}/mailgun", {"value": "site-mail.example"})
    return name


@record("alias_id", Right.DOMAINS)
def alias(tenant):
    vendor(tenant, Unforgetting)
    path = f"/domain/{tenant['domain_id']}"
    tenant.owner.post(f"{path}/activate-forward-email", {})
    return tenant.owner.post(f"{path}/email-forwards", {"name": "sales", "recipients": "a@example.net"})["id"]


_D, _BOUNCES = "/domain/{domain_id}", {"type": "bounces"}
SAMPLES = {
    "POST /missive": Sample({}, answers=401),
    f"POST {_D}/activate-forward-email": Sample({}, answers=400),
    f"POST {_D}/email-forwards": Sample({"name": "passing", "recipients": "a@example.net"}),
    f"PUT {_D}/email-forwards/{{alias_id}}": Sample({"recipients": "b@example.net"}),
    f"POST {_D}/mailgun/setup": Sample({"domain": "mg.other.example"}, answers=400),
    f"POST {_D}/mailgun/deploy": Sample({"site_id": "{site_id}", "from_name": "Shop"}),
    f"GET {_D}/mailgun/suppressions/{{type}}": Sample(path=_BOUNCES),
    f"DELETE {_D}/mailgun/suppressions/{{type}}": Sample({"address": "a@example.net"}, path=_BOUNCES),
}

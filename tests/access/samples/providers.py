"""Provider rows, and what is done through them."""

from siteops_core.base.caller import Right
from tests.access import OWNER_ONLY, Sample, record
from tests.fakes import fathom
from tests.fakes.envato import Envato
from tests.fakes.kinsta import KEY, SESSION, Kinsta
from tests.harness.providers import add_provider, pairs


def shared_fake(tenant, slug, kind, **credentials):
    """One fake for both tenants, which the operator's settings point to."""
    if not hasattr(tenant.siteops, slug):
        setattr(tenant.siteops, slug, tenant.cleanup.enter_context(kind()))
        values = {"base_url": getattr(tenant.siteops, slug).url, **credentials}
        tenant.siteops.configure(**{f"provider_{slug}_{name}": value for name, value in values.items()})
    return getattr(tenant.siteops, slug)


def kinsta(tenant):
    return shared_fake(tenant, "host_a", Kinsta, api=KEY)


@record("provider_id", OWNER_ONLY)
def own_provider(tenant):
    kinsta(tenant)
    row = add_provider(tenant.owner, "host_a", api=KEY)
    tenant.owner.put(f"/providers/{row}", {"provider": {"name": tenant.mark(OWNER_ONLY)}})
    return row


@record("remote_site", Right.PUBLIC)
def unclaimed_site(tenant):
    return kinsta(tenant).add_site("Unclaimed")


@record("hosted_site", Right.SITES)
def site_at_the_operators_host(tenant):
    remote = kinsta(tenant).add_site("Hosted")
    kinsta(tenant).add_environment(remote, "staging")
    kinsta(tenant).environment(remote).domains["spare"] = f"{tenant.mark(Right.SITES)}.example"
    fields = {"provider": "host_a", "provider_site_id": remote, "staging": {}}
    site = tenant.siteops.add_site(f"{tenant.mark(Right.SITES)}-hosted", account=tenant.account_id, **fields)
    return site.site_id


@record("provider_action_id", OWNER_ONLY)
def started_action(tenant):
    site = {"name": tenant.mark(OWNER_ONLY), "datacenter": "here", "account_id": tenant.account_id}
    kinsta(tenant).holds = True
    plan = {"name": tenant.mark(Right.VIEW_BILLING), "limits": {"sites": ""}}
    tenant.siteops.admin.put(f"/accounts/{tenant.account_id}/plan", {"plan": plan})
    return tenant.owner.post("/providers/host_a/new-site", {"site": site})["provider_action_id"]


@record("tracker", Right.SITES)
def tracker(tenant):
    code = tenant.mark(Right.SITES)
    shared_fake(tenant, "analytics", fathom.Fathom, api_key=fathom.KEY).track(code)
    tenant.siteops.ingest(
        "update-fathom", data={"environment_id": tenant.site.environment_id, "fathom": [{"code": code}]}
    )
    return code


@record("bought_item", OWNER_ONLY)
def bought_item(tenant):
    item = tenant.owner.user_id
    for kind in ("plugin", "theme"):
        shared_fake(tenant, "marketplace", Envato).sell(tenant.name, kind, item, tenant.mark(OWNER_ONLY))
    add_provider(tenant.owner, "marketplace", token=tenant.name)
    return item


@record("site_request", OWNER_ONLY)
def site_request(tenant):
    new = {"name": tenant.mark(OWNER_ONLY), "account_id": tenant.account_id, "created_at": 1}
    return tenant.owner.post("/site-requests", {"request": new})[0]["user_id"]


_SHOP, _REQUEST = {"provider": "marketplace"}, {"request": {"user_id": "{site_request}", "created_at": 1}}
_HOST, _HOSTED, _SPARE = {"provider": "host_a"}, {"site_id": "{hosted_site}"}, {"domain_id": "spare"}
_NAMES = "/sites/{site_id}/{environment}/domains"
_ORDER = {"name": "Bakery", "datacenter": "here", "account_id": "{account_id}"}
SAMPLES = {
    "POST /providers": Sample({"provider": {"name": "Mine", "provider": "host_a", "credentials": pairs(api=KEY)}}),
    "PUT /providers/{provider_id}": Sample({"provider": {"name": "Renamed"}}),
    "POST /providers/{provider_id}/connect": Sample({"token": SESSION}),
    "POST /providers/{provider_id}/import": Sample(
        {"account_id": "{account_id}", "sites": [{"remote_id": "{remote_site}"}]}
    ),
    "POST /providers/{provider}/new-site": [
        Sample({"site": _ORDER}, path=_HOST),
        Sample({"site": _ORDER | {"provider_id": "{provider_id}"}}, path=_HOST),
    ],
    "POST /providers/{provider}/deploy-to-staging": Sample(_HOSTED, path=_HOST),
    "POST /providers/{provider}/deploy-to-production": Sample(_HOSTED, path=_HOST),
    "POST /providers/{provider}/check-verification": Sample(_HOSTED | _SPARE, path=_HOST),
    "GET /sites/{site_id}/{environment}/phpmyadmin": Sample(path=_HOSTED),
    f"GET {_NAMES}": Sample(path=_HOSTED),
    f"POST {_NAMES}": Sample({"domain_name": "new.example"}, path=_HOSTED),
    f"DELETE {_NAMES}": Sample({"domain_ids": ["spare"]}, path=_HOSTED),
    f"PUT {_NAMES}/primary": Sample(_SPARE, path=_HOSTED),
    f"POST {_NAMES}/verify": Sample(_SPARE, path=_HOSTED),
    "GET /sites/{site_id}/stats": [Sample(), Sample(query={"fathom_id": "{tracker}"})],
    "POST /sites/{site_id}/stats/share": Sample({"fathom_id": "{tracker}", "sharing": "public"}),
    "GET /providers/{provider}/plugins": Sample(path=_SHOP),
    "GET /providers/{provider}/themes": Sample(path=_SHOP),
    "GET /providers/{provider}/plugin/{item}/download": Sample(path=_SHOP | {"item": "{bought_item}"}),
    "GET /providers/{provider}/theme/{item}/download": Sample(path=_SHOP | {"item": "{bought_item}"}),
    "POST /site-requests": Sample({"request": {"name": "Shop", "account_id": "{account_id}"}}, needs=Right.SITES),
    "POST /site-requests/continue": Sample(_REQUEST, needs=Right.ADMIN),
    "POST /site-requests/back": Sample(_REQUEST, needs=Right.ADMIN),
    "PUT /site-requests/update": Sample(_REQUEST),
    "POST /site-requests/delete": Sample(_REQUEST),
}

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.web.endpoints import endpoint
from siteops_core.hosting.hostnames import Hostnames
from siteops_core.hosting.schemas import (
    ChosenHostname,
    ChosenHostnames,
    HostnameOfSite,
    NewHostname,
    PrimaryHostname,
    ShownHostname,
    Started,
)
from siteops_core.hosting.views import require_hosted_at
from siteops_core.sites.models import Environment, Site

PATH = "/sites/{site_id}/{environment}/domains"


@endpoint("GET", PATH, needs=Right.SITES, calls_out=True)
def list_hostnames(ctx: Context, environment: Environment) -> list[ShownHostname]:
    """An environment's names at its host, with the DNS records that are still needed."""
    return Hostnames(ctx, environment).all()


@endpoint("POST", PATH, needs=Right.SITES, calls_out=True, status=202)
def add_hostname(ctx: Context, environment: Environment, body: NewHostname) -> Started:
    """Have the host serve another name."""
    return Hostnames(ctx, environment).add(body.domain_name, wildcard=not body.is_wildcardless)


@endpoint("DELETE", PATH, needs=Right.SITES, calls_out=True, status=202)
def remove_hostnames(ctx: Context, environment: Environment, body: ChosenHostnames) -> Started:
    """Have the host stop serving names."""
    return Hostnames(ctx, environment).remove(body.domain_ids)


@endpoint("PUT", f"{PATH}/primary", needs=Right.SITES, calls_out=True, status=202)
def set_primary_hostname(ctx: Context, environment: Environment, body: PrimaryHostname) -> Started:
    """Make one of the names the environment's address."""
    return Hostnames(ctx, environment).make_primary(body.domain_id, replace_urls=body.run_search_and_replace)


@endpoint("POST", f"{PATH}/verify", needs=Right.SITES, calls_out=True)
def verify_hostname(ctx: Context, environment: Environment, body: ChosenHostname) -> ShownHostname:
    """Ask the host again whether a name is verified."""
    return Hostnames(ctx, environment).checked(body.domain_id)


@endpoint(
    "POST",
    "/providers/{provider}/check-verification",
    needs=Right.SITES,
    logged=False,
    calls_out=True,
    finds=["site_id"],
)
def check_hostname_verification(ctx: Context, provider: str, site: Site, body: HostnameOfSite) -> ShownHostname:
    """Whether one of production's names is verified."""
    require_hosted_at(ctx, site, provider)
    return Hostnames(ctx, site.production).checked(body.domain_id)

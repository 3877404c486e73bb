from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest, NotFound
from siteops_core.base.schemas import Link
from siteops_core.base.web.endpoints import endpoint
from siteops_core.hosting import importing, provisioning, pushing, remote_sync
from siteops_core.hosting.connections import driver_class, host_of, remote_environment
from siteops_core.hosting.schemas import (
    ConnectReport,
    Deploy,
    EnvironmentToConnect,
    Import,
    Imported,
    ListedSite,
    NewHostedSite,
    RemoteSync,
    Started,
    SyncReport,
)
from siteops_core.hosting.staging.deploying import start_deploy
from siteops_core.providers.models import Provider
from siteops_core.sites.models import STAGING, Environment, Site


def require_hosted_at(ctx: Context, site: Site, provider: str) -> None:
    if (slug := driver_class(ctx, provider).slug) != site.provider:
        raise BadRequest(f"{site.name} is hosted at {site.provider}, not {slug}.", code="provider_mismatch")


@endpoint("GET", "/providers/{provider_id}/remote-sites", needs=Right.LOGIN, calls_out=True)
def list_remote_sites(ctx: Context, row: Provider) -> list[ListedSite]:
    """The sites at a host, by name."""
    return importing.listed_sites(ctx, row)


@endpoint("POST", "/providers/{provider_id}/import", needs=Right.LOGIN, calls_out=True)
def import_remote_sites(ctx: Context, row: Provider, body: Import) -> Imported:
    """Add sites from a host with their connection details, and sync them."""
    return importing.import_sites(ctx, row, body)


@endpoint("POST", "/providers/{provider}/new-site", needs=Right.SITES, calls_out=True)
def order_new_site(ctx: Context, provider: str, body: NewHostedSite) -> Started:
    """Have a host make a site, new or as a clone."""
    return provisioning.order_site(ctx, provider, body.site)


@endpoint(
    "POST",
    "/providers/{provider}/deploy-to-staging",
    needs=Right.SITES,
    calls_out=True,
    finds=["site_id"],
    refusal="token_invalid",
)
def deploy_to_staging_at_host(ctx: Context, provider: str, site: Site, body: Deploy) -> Started:
    """Have the host copy production to staging, which it makes if there is none."""
    require_hosted_at(ctx, site, provider)
    if staging := site.environment(STAGING):
        return start_deploy(ctx, "deploy-to-staging", site.production, staging, force=body.force)
    return pushing.start_deploy_to_staging(ctx, site)


@endpoint(
    "POST",
    "/providers/{provider}/deploy-to-production",
    needs=Right.SITES,
    calls_out=True,
    finds=["site_id"],
    refusal="token_invalid",
)
def deploy_to_production_at_host(ctx: Context, provider: str, site: Site, body: Deploy) -> Started:
    """Back production up and replace it with staging, unless it has newer data."""
    require_hosted_at(ctx, site, provider)
    if (staging := site.environment(STAGING)) is None:
        raise NotFound(f"{site.name} has no Staging environment to deploy.")
    return start_deploy(ctx, "deploy-to-production", staging, site.production, force=body.force)


@endpoint("POST", "/sites/{site_id}/remote-sync", needs=Right.ADMIN, calls_out=True)
def sync_site_with_host(ctx: Context, site: Site, body: RemoteSync) -> SyncReport:
    """Correct a site's connection details from its host, or only say what differs."""
    return remote_sync.sync_with_host(ctx, site, dry_run=body.dry_run)


@endpoint("POST", "/sites/{site_id}/environments/connect", needs=Right.ADMIN, calls_out=True)
def connect_remote_environment(ctx: Context, site: Site, body: EnvironmentToConnect) -> ConnectReport:
    """Add the staging environment that the site already has at its host."""
    return remote_sync.connect_environment(ctx, site, body.environment)


@endpoint(
    "GET", "/sites/{site_id}/{environment}/phpmyadmin", needs=Right.SITES, calls_out=True, refusal="token_invalid"
)
def open_database_tool(ctx: Context, environment: Environment) -> Link:
    """A link that signs in to the host's database tool."""
    driver = host_of(ctx, environment.site, "environments", "database_tool").driver
    return Link(url=driver.database_tool(remote_environment(driver, environment)))

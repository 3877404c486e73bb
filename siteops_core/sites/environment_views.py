from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest, Invalid
from siteops_core.base.schemas import Done
from siteops_core.base.web.endpoints import endpoint
from siteops_core.base.web.replies import JsonItems
from siteops_core.sites import environments
from siteops_core.sites.listing import targets
from siteops_core.sites.models import Environment, Site
from siteops_core.sites.replies import EnvironmentAdded, EnvironmentRecord, Said, Target
from siteops_core.sites.schemas import AddedEnvironment, Connection, HostKeyChoice, TargetsQuery
from siteops_core.sites.showing import environment_records
from siteops_core.sites.versions import editable_site


@endpoint("GET", "/environments", needs=Right.SITES, described_as=list[Target])
def list_all_environments(ctx: Context, query: TargetsQuery) -> JsonItems:
    """Every environment that the caller reaches, by site name."""
    return targets(ctx, but=query.source_environment_id)


@endpoint("GET", "/sites/{site_id}/environments", needs=Right.SITES)
def list_environments(ctx: Context, site: Site) -> list[EnvironmentRecord]:
    """A site's environments, Production first."""
    return environment_records(ctx, site)


@endpoint("POST", "/sites/{site_id}/environments", needs=Right.ADMIN)
def create_environment(ctx: Context, site: Site, body: AddedEnvironment) -> EnvironmentAdded:
    """Add an environment that already exists on a server."""
    if not body.environment:
        raise Invalid("environment", "is required", code="missing_environment")
    added = environments.add_environment(ctx, site, body.environment, body.sent(), login_is_trusted=True)
    return EnvironmentAdded(
        response=f"Added {added.label}.",
        environment_id=added.environment_id,
        environments=environment_records(ctx, site),
    )


@endpoint("PUT", "/sites/{site_id}/environments/{environment_id}", needs=Right.ADMIN, versioned=editable_site)
def update_environment(ctx: Context, environment: Environment, body: Connection) -> Said:
    """Change connection settings. Fields that are left out stay as they are."""
    if not body.sent():
        raise BadRequest(f"Send at least one of {', '.join(Connection.model_fields)}.", code="nothing_to_update")
    environments.change_environment(ctx, environment, body.sent())
    return Said(response=f"Updated {environment.label}.")


@endpoint("DELETE", "/sites/{site_id}/environments/{environment_id}", needs=Right.ADMIN)
def delete_environment(ctx: Context, environment: Environment) -> Said:
    """Remove an environment from SiteOps. Its server is left as it is."""
    label = environment.label
    environments.remove_environment(ctx, environment)
    return Said(response=f"Removed {label}.")


@endpoint("POST", "/sites/{site_id}/environments/{environment_id}/host-key", needs=Right.ADMIN)
def accept_host_key(ctx: Context, environment: Environment, body: HostKeyChoice) -> Done:
    """Accept the host key that a server now shows, so that work on it goes on."""
    environments.accept_host_key(ctx, environment, body.fingerprint)
    return Done()

from pyramid.request import Request
from sqlalchemy import func

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import Invalid, NotFound
from siteops_core.base.web.endpoints import endpoint
from siteops_core.base.web.versions import require_current
from siteops_core.sites.access import reachable_environments
from siteops_core.sites.editing import change_identity, edit_site
from siteops_core.sites.editing_schemas import DomainQuery, FoundSite, Identity, IdentityChanged, SiteEdited, SiteEdits
from siteops_core.sites.fields import name_from_url
from siteops_core.sites.models import PRODUCTION, Environment, Site
from siteops_core.sites.showing import summary
from siteops_core.sites.versions import editable_site


@endpoint("PUT", "/sites/update", needs=Right.ADMIN, body_limit=32 * 1024 * 1024)
def update_sites(ctx: Context, request: Request, body: SiteEdits) -> SiteEdited | list[SiteEdited]:
    """Change one site or many. If one change is wrong, none is made.

    `If-Match` takes the `ETag` of each site, in their order and with commas between them.
    """
    if (if_match := request.headers.get("If-Match", "").strip()) not in ("", "*"):
        if len(versions := if_match.split(",")) != len(body.value):
            raise Invalid("If-Match", f"needs one version for each of the {len(body.value)} sites, in their order")
        for edit, version in zip(body.value, versions, strict=True):
            if site := ctx.db.get(Site, edit.site_id):
                require_current(ctx, editable_site, {Context: ctx, Site: site}, version)
    sites = [edit_site(ctx, edit) for edit in body.value]
    replies = [SiteEdited(response=f"Updated {site.name}.", site_id=site.site_id) for site in sites]
    return replies if body.is_list else replies[0]


@endpoint("PUT", "/sites/{site_id}/identity", needs=Right.ADMIN, versioned=editable_site)
def put_site_identity(ctx: Context, site: Site, body: Identity) -> IdentityChanged:
    """Change a site's name, slug, SSH key, or link to its host."""
    if not body.name:
        raise Invalid("name", "is required", code="missing_name")
    change_identity(ctx, site, body)
    return IdentityChanged(response=f"Updated {site.name}.", site=summary(site))


@endpoint("GET", "/site-lookup", needs=Right.ADMIN)
def look_up_site(ctx: Context, query: DomainQuery) -> FoundSite:
    """The environment whose home URL is this domain, whatever its scheme and with or without `www.`."""
    if not (name := name_from_url(query.domain.strip()).lower()):
        raise Invalid("domain", "is required", code="missing_domain")
    urls = [f"{scheme}://{www}{name}" for scheme in ("http", "https") for www in ("", "www.")]
    matching = reachable_environments(ctx.caller).where(func.rtrim(func.lower(Environment.home_url), "/").in_(urls))
    found = ctx.db.scalar(matching.order_by(Environment.environment != PRODUCTION, Environment.environment_id).limit(1))
    if found is None:
        raise NotFound(f"No active site has the home URL {name[:200]}.")
    return FoundSite(
        site_id=found.site_id,
        environment_id=found.environment_id,
        environment=found.environment,
        name=found.site.name,
        home_url=found.home_url,
        ssh_connection=found.address and f"ssh {found.username}@{found.address} -p {found.port}",
        home_directory=found.home_directory,
        environment_vars=summary(found.site).environment_vars,
    )

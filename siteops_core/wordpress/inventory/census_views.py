from collections import defaultdict
from typing import cast

from sqlalchemy import case, literal

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import Invalid
from siteops_core.base.paging import on_page
from siteops_core.base.web.endpoints import endpoint
from siteops_core.sites.models import Environment, Site
from siteops_core.sites.rendered import BY_NAME
from siteops_core.wordpress.components import ComponentType
from siteops_core.wordpress.inventory.builds import Build, install_counts, installs_of, running_builds
from siteops_core.wordpress.inventory.census_schemas import ComponentSite, HashesInUse, HashInUse, SitesQuery
from siteops_core.wordpress.inventory.models import HashedFile, Install
from siteops_core.wordpress.inventory.places import IN_PRODUCTION, places
from siteops_core.wordpress.inventory.terms import Named


@endpoint("GET", "/fleet-site-counts", needs=Right.STAFF)
def count_installs(ctx: Context) -> dict[str, int]:
    """How many Production sites have each plugin and theme, active or not, by `type|slug`."""
    return {f"{kind}|{slug}": count for (kind, slug), count in install_counts(ctx).most_common()}


@endpoint("GET", "/component-hashes", needs=Right.STAFF)
def list_hashes(ctx: Context, query: Named) -> HashesInUse:
    """The builds of a component that the fleet runs, commonest first, each with a site to fetch it from."""
    query.require("slug", code="missing_slug")
    by_hash: defaultdict[str, list[Build]] = defaultdict(list)
    for build in running_builds(ctx, query.type, query.slug):
        if build.hash and query.version in ("", build.version):
            by_hash[build.hash].append(build)
    sources = places(ctx, Environment.environment_id.in_([same[0].environment_id for same in by_hash.values()]))
    hashes = [
        HashInUse(hash=digest, sites=sum(b.sites for b in same), source_ssh=at.ssh, home_directory=at.home_directory)
        for digest, same in by_hash.items()
        if (at := sources.get(same[0].environment_id))
    ]
    hashes.sort(key=lambda each: (-each.sites, each.hash))
    return HashesInUse(**query.model_dump(), count=len(hashes), hashes=hashes)


@endpoint("GET", "/component-sites", needs=Right.STAFF)
def list_component_sites(ctx: Context, query: SitesQuery) -> list[ComponentSite]:
    """The Production sites that have a component or a file."""
    if not query.slug:
        raise Invalid("slug", "is required", code="missing_slug")
    target = (Site.site_id, Site.name, Environment.environment, Environment.environment_id, Environment.home_url)
    found = IN_PRODUCTION.with_only_columns(*target).order_by(*BY_NAME)
    if query.type is ComponentType.FILE:
        status = case((HashedFile.is_core, "core"), else_="loose").label("status")
        found = found.join(HashedFile).add_columns(literal("").label("version"), HashedFile.hash, status)
        found = found.where(HashedFile.path == query.slug).order_by(HashedFile.hashed_file_id)
    else:
        found = found.join(Install).add_columns(Install.version, Install.hash, Install.status)
        found = found.where(installs_of(query.slug, query.type)).order_by(Install.install_id)
    if query.hash:
        found = found.where(found.selected_columns.hash == query.hash)
    return [cast(ComponentSite, row._asdict()) for row in ctx.db.connection().execute(on_page(ctx, found))]

from collections import defaultdict

from sqlalchemy import case, literal, select

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import Invalid
from siteops_core.base.web.endpoints import endpoint
from siteops_core.sites.models import PRODUCTION, Environment
from siteops_core.wordpress.components import ComponentType
from siteops_core.wordpress.inventory.builds import Build, install_counts, installs_of, running_builds
from siteops_core.wordpress.inventory.census_schemas import ComponentSite, HashesInUse, HashInUse, SitesQuery
from siteops_core.wordpress.inventory.models import HashedFile, Install
from siteops_core.wordpress.inventory.places import places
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
    if query.type is ComponentType.FILE:
        status = case((HashedFile.is_core, "core"), else_="loose")
        found = select(HashedFile.environment_id, literal(""), HashedFile.hash, status)
        found = found.where(HashedFile.path == query.slug)
    else:
        found = select(Install.environment_id, Install.version, Install.hash, Install.status)
        found = found.where(installs_of(query.slug, query.type))
    rows = ctx.db.connection().execute(found).all()
    has_it = Environment.environment_id.in_(found.with_only_columns(found.selected_columns[0]))
    where = places(ctx, Environment.environment == PRODUCTION, has_it)
    sites = [
        ComponentSite(**place.target, version=version, hash=digest, status=status)
        for environment_id, version, digest, status in rows
        if query.hash in ("", digest) and (place := where.get(environment_id))
    ]
    return sorted(sites, key=lambda each: each["name"].lower())

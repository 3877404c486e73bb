from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.web.endpoints import endpoint
from siteops_core.base.web.replies import JsonText
from siteops_core.jobs.schemas import Queued
from siteops_core.sites.models import Environment
from siteops_core.wordpress.inventory.facets import facets, filter_options
from siteops_core.wordpress.inventory.filters import matching_environments, matching_slugs
from siteops_core.wordpress.inventory.models import Install
from siteops_core.wordpress.inventory.operations import start_sync
from siteops_core.wordpress.inventory.schemas import (
    FilterOption,
    Matches,
    MatchingSlugs,
    SiteFilter,
    StatusesSeen,
    VersionsSeen,
)

MAY_BE_EMPTY = {"versions": "[^/]*", "statuses": "[^/]*"}


@endpoint("GET", "/sites/{site_id}/{environment}/sync/data", needs=Right.SITES, writes=True, refusal="token_invalid")
def sync_now(ctx: Context, environment: Environment) -> Queued:
    """Read the environment's inventory again."""
    return Queued(token=start_sync(ctx, [environment]).token)


@endpoint("POST", "/filters/sites", needs=Right.SITES, writes=False, described_as=Matches)
def filter_sites(ctx: Context, body: SiteFilter) -> JsonText:
    """The environments that have the given labels, account, host, plugins, themes, versions, core or PHP."""
    return matching_environments(ctx, body)


@endpoint("GET", "/site-filters", needs=Right.SITES)
def list_filter_options(ctx: Context) -> list[FilterOption]:
    """Every theme and plugin on the caller's sites."""
    return filter_options(ctx)


@endpoint("GET", "/filters/{name}/versions", needs=Right.SITES)
def list_versions(ctx: Context, name: str) -> list[VersionsSeen]:
    """The versions in use of each comma-joined slug, oldest first."""
    return [VersionsSeen(name=slug, versions=seen) for slug, seen in facets(ctx, name, Install.version).items()]


@endpoint("GET", "/filters/{name}/statuses", needs=Right.SITES)
def list_statuses(ctx: Context, name: str) -> list[StatusesSeen]:
    """The statuses in use of each comma-joined slug."""
    return [StatusesSeen(name=slug, statuses=seen) for slug, seen in facets(ctx, name, Install.status).items()]


@endpoint(
    "GET", "/filters/{name}/sites/versions={versions}/statuses={statuses}", needs=Right.SITES, patterns=MAY_BE_EMPTY
)
def filter_by_path(ctx: Context, name: str, versions: str, statuses: str) -> MatchingSlugs:
    """The slugs of the sites whose Production has `slug+type`, at any of the versions and all of the statuses.

    Each is a comma-joined list of `value+slug+type`, and may be empty.
    """
    return MatchingSlugs(sites=matching_slugs(ctx, name, versions, statuses))


@endpoint("GET", "/filters/{name}/sites/versions={versions}", needs=Right.SITES, patterns=MAY_BE_EMPTY)
def filter_by_path_versions(ctx: Context, name: str, versions: str) -> MatchingSlugs:
    """The slugs of the sites whose Production has `slug+type`, at any of the versions, with any status."""
    return filter_by_path(ctx, name, versions, "")


@endpoint("GET", "/filters/{name}/sites/statuses={statuses}", needs=Right.SITES, patterns=MAY_BE_EMPTY)
def filter_by_path_statuses(ctx: Context, name: str, statuses: str) -> MatchingSlugs:
    """The slugs of the sites whose Production has `slug+type`, with all of the statuses, at any version."""
    return filter_by_path(ctx, name, "", statuses)


@endpoint("GET", "/filters/{name}/sites", needs=Right.SITES)
def filter_by_path_name(ctx: Context, name: str) -> MatchingSlugs:
    """The slugs of the sites whose Production has `slug+type`, at any version and status."""
    return filter_by_path(ctx, name, "", "")

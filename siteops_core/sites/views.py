from typing import Any

from sqlalchemy import func, select

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import Invalid
from siteops_core.base.paging import on_page
from siteops_core.base.schemas import Done
from siteops_core.base.web.admission import redacted
from siteops_core.base.web.endpoints import endpoint
from siteops_core.base.web.replies import JsonItems
from siteops_core.sites import lifecycle, showing
from siteops_core.sites.access import reach_site
from siteops_core.sites.details import edit_site_details
from siteops_core.sites.listing import site_listings
from siteops_core.sites.models import STAGING, Site, SiteStatus
from siteops_core.sites.replies import (
    DeletedSite,
    FullSite,
    OneField,
    SiteAdded,
    SiteChanged,
    SiteListing,
    SiteOverview,
    SiteSummary,
)
from siteops_core.sites.schemas import DetailsChange, NewSite, SiteQuery, WantedSites
from siteops_core.sites.selector import Selector
from siteops_core.sites.versions import editable_accounts, editable_site

ID_OR_SLUG = {"site_id": "[A-Za-z0-9-]+"}


@endpoint("GET", "/sites", needs=Right.SITES, described_as=list[SiteListing])
def list_sites(ctx: Context, query: Selector) -> JsonItems:
    """The caller's active sites, by name. The fields of a selector narrow the list."""
    return site_listings(ctx, query)


@endpoint(
    "GET", "/sites/{site_id}", needs=Right.SITES, versioned=editable_site, refusal="token_invalid", patterns=ID_OR_SLUG
)
def get_site(ctx: Context, site: Site, query: SiteQuery) -> FullSite | OneField:
    """A site with its environments, by id or slug."""
    full = showing.full_site(ctx, site)
    if not query.field:
        return full
    if query.field not in FullSite.model_fields:
        raise Invalid("field", f"must be one of {', '.join(FullSite.model_fields)}")
    fields = full.model_dump(include={query.field})
    return OneField(data=(redacted(fields) if ctx.caller.limits.read_only else fields)[query.field])


@endpoint("GET", "/sites/{site_id}/details", needs=Right.SITES, versioned=editable_accounts)
def get_site_overview(ctx: Context, site: Site) -> SiteOverview:
    """A site's summary, account, domains and shares."""
    return showing.overview(ctx, site)


@endpoint("POST", "/sites/fetch", needs=Right.SITES, writes=False)
def fetch_sites(ctx: Context, body: WantedSites) -> list[SiteSummary]:
    """Summaries of the given sites."""
    if body.post_ids is not None:
        return showing.summaries(ctx, body.post_ids)
    if body.post_id is None:
        raise Invalid("post_ids", "is required, or else post_id", code="rest_missing_callback_param")
    return [showing.summary(reach_site(ctx, body.post_id))]


@endpoint("POST", "/sites", needs=Right.ADMIN)
def create_site(ctx: Context, body: NewSite) -> SiteAdded:
    """Add a site that already exists on a server."""
    site = lifecycle.add_site(ctx, body, login_is_trusted=True)
    return SiteAdded(response=f"Added {site.name}.", site_id=site.site_id)


@endpoint("POST", "/sites/{site_id}", needs=Right.OWN_SITES, versioned=editable_site, refusal="token_invalid")
def merge_site_details(ctx: Context, site: Site, body: DetailsChange) -> Done:
    """Merge keys into a site's details."""
    edit_site_details(ctx, site, body.details)
    return Done()


@endpoint("DELETE", "/sites/{site_id}", needs=Right.OWN_SITES)
def delete_site(ctx: Context, site: Site) -> SiteChanged:
    """Mark a site inactive. Its server and its backups are left as they are."""
    lifecycle.deactivate_site(ctx, site)
    return SiteChanged(site_id=site.site_id, message=f"Deleted {site.name}.")


@endpoint("GET", "/deleted-sites", needs=Right.ADMIN)
def list_deleted_sites(ctx: Context) -> list[DeletedSite]:
    """The sites that were deleted and can be brought back, by name."""
    deleted = select(Site).filter_by(status=SiteStatus.INACTIVE).order_by(func.lower(Site.name), Site.site_id)
    return [DeletedSite.model_validate(site) for site in ctx.db.scalars(on_page(ctx, deleted))]


@endpoint("POST", "/sites/{site_id}/reactivate", needs=Right.ADMIN)
def reactivate_site(ctx: Context, site: Site) -> SiteChanged:
    """Bring back a deleted site."""
    lifecycle.reactivate_site(ctx, site)
    return SiteChanged(site_id=site.site_id, message=f"Reactivated {site.name}.")


@endpoint("GET", "/sites/{site_id}/users", needs=Right.SITES)
def list_wordpress_users(site: Site) -> dict[str, list[Any]]:
    """Each environment's WordPress users as of the last sync, by role and then login."""
    users = showing.wordpress_users(site)
    return {**users, STAGING: users.get(STAGING, [])}

"""A site is named after its address, and follows it, until a person gives it a name."""

import re

from siteops_core.base.context import Context
from siteops_core.sites.details import merge_details
from siteops_core.sites.fields import name_from_url
from siteops_core.sites.models import Site

GIVEN_NAME = "given_name"
_ADDRESS = re.compile(r"(https?://)?([\w-]+(\.[\w-]+)+|localhost|\[[0-9a-f:]+\])(:\d+)?(/\S*)?")


def follow_address(site: Site, home_url: str) -> None:
    if _ADDRESS.fullmatch(site.name) and site.details.get(GIVEN_NAME) != site.name:
        site.name = name_from_url(home_url)[:255] or site.name


def note_given_name(ctx: Context, site: Site) -> None:
    """A person's name for a site may look like an address, as when it has yet to move there."""
    if site.name == name_from_url(site.production.home_url):
        merge_details(ctx, site, {}, remove=[GIVEN_NAME])
    else:
        merge_details(ctx, site, {GIVEN_NAME: site.name})

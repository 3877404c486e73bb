from typing import Annotated

from pydantic import Field

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.schemas import Flag, Input, Link, Reply, Text
from siteops_core.base.web.endpoints import Trait, endpoint
from siteops_core.sdk import ItemType
from siteops_core.wordpress.directory.purchases import download_url, purchases
from siteops_core.wordpress.directory.search import FoundPlugins, FoundThemes, search


class PurchasesQuery(Input):
    refresh: Flag = False
    """Ask the marketplace now. Otherwise the list is up to a day old."""


class DirectoryQuery(Input):
    value: Text = ""
    """What to search for. Without it, the popular ones are listed."""
    page: Annotated[int, Field(ge=1, le=999)] = 1


class BoughtItem(Reply):
    id: int | str
    name: str
    version: str
    author: str
    description: str
    url: str
    image_url: str


def _bought(ctx: Context, provider: str, item_type: ItemType, query: PurchasesQuery) -> list[BoughtItem]:
    return [
        BoughtItem.model_validate({**vars(each), "id": int(each.id) if each.id.isdecimal() else each.id})
        for each in purchases(ctx, provider, item_type, refresh=query.refresh)
    ]


@endpoint("GET", "/providers/{provider}/plugins", needs=Right.LOGIN, calls_out=True)
def list_bought_plugins(ctx: Context, provider: str, query: PurchasesQuery) -> list[BoughtItem]:
    """The plugins bought through the caller's own providers, by name."""
    return _bought(ctx, provider, "plugin", query)


@endpoint("GET", "/providers/{provider}/themes", needs=Right.LOGIN, calls_out=True)
def list_bought_themes(ctx: Context, provider: str, query: PurchasesQuery) -> list[BoughtItem]:
    """The themes bought through the caller's own providers, by name."""
    return _bought(ctx, provider, "theme", query)


@endpoint("GET", "/providers/{provider}/plugin/{item}/download", needs=Right.LOGIN, calls_out=True)
def link_to_bought_plugin(ctx: Context, provider: str, item: str) -> Link:
    """A signed link to a bought plugin's zip."""
    return Link(url=download_url(ctx, provider, "plugin", item))


@endpoint("GET", "/providers/{provider}/theme/{item}/download", needs=Right.LOGIN, calls_out=True)
def link_to_bought_theme(ctx: Context, provider: str, item: str) -> Link:
    """A signed link to a bought theme's zip."""
    return Link(url=download_url(ctx, provider, "theme", item))


@endpoint("GET", "/wp-plugins", needs=Right.LOGIN, calls_out=True, traits=Trait.LOOKS | Trait.BY_SITE)
def search_plugin_directory(ctx: Context, query: DirectoryQuery) -> FoundPlugins:
    """Search the plugins of wordpress.org, nine to a page."""
    return FoundPlugins.model_validate(search(ctx, "plugins", query.value, query.page))


@endpoint("GET", "/wp-themes", needs=Right.LOGIN, calls_out=True, traits=Trait.LOOKS | Trait.BY_SITE)
def search_theme_directory(ctx: Context, query: DirectoryQuery) -> FoundThemes:
    """Search the themes of wordpress.org, nine to a page."""
    return FoundThemes.model_validate(search(ctx, "themes", query.value, query.page))

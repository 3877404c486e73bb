"""Marketplaces: where plugins and themes are bought."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from siteops_core.sdk.drivers import Driver, ability

ItemType = Literal["plugin", "theme"]


@dataclass(frozen=True, kw_only=True)
class Purchase:
    """A bought plugin or theme. It is shown to users, so it must not hold a licence key."""

    id: str
    name: str
    version: str = ""
    author: str = ""
    description: str = ""
    url: str = ""
    image_url: str = ""


class Shop(Driver):
    """Sells plugins and themes."""

    kind = "marketplace"

    @ability
    def purchases(self, item_type: ItemType) -> Sequence[Purchase]:
        """Each bought item once. Raise an error sooner than return a part of them."""
        raise NotImplementedError

    @ability
    def download_url(self, item_type: ItemType, item_id: str) -> str:
        """A link to the installable zip that needs no credentials."""
        raise NotImplementedError

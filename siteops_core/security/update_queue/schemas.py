from typing import Annotated, Literal

from typing_extensions import TypedDict

from siteops_core.base.schemas import BlankIsNone, Input, Reply, Text
from siteops_core.updates.schemas import PackageUrl, VersionText
from siteops_core.wordpress.inventory.terms import AnyCase


class Item(TypedDict):
    slug: str
    type: str
    title: str
    installed: str
    wporg_latest: str
    update_to: str
    update_source: Literal["wp.org", "offer", "drift", ""]
    steer_to: str
    sites: int
    sites_on_target: int
    versions_in_fleet: int
    needs_update: bool
    fleet_has_target: bool
    steer_reaches: bool
    latest_audited: bool
    unaudited: bool
    missing_hashes: bool


class Queue(Reply):
    generated_at: str | None = None
    not_built: bool = True
    directory_error: str = ""
    """Why wordpress.org did not answer for some. Those are judged by the fleet alone, and may be outdated unseen."""
    count: int = 0
    needs_update: int = 0
    items: list[Item] = []


class Move(Input):
    slug: Text = ""
    type: Annotated[Text, AnyCase] = ""
    """`plugin` or `theme`."""
    target: Annotated[VersionText | None, BlankIsNone] = None
    """The version to install. By default it is the queue's `steer_to`."""
    package_url: Annotated[PackageUrl | None, BlankIsNone] = None
    """A zip of that version, for what is not in the directory."""

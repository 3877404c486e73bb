from typing import Annotated

from pydantic import Field

from siteops_core.base.schemas import BlankIsNone, Input, Reply, Text
from siteops_core.sites.replies import Target
from siteops_core.wordpress.components import ComponentType
from siteops_core.wordpress.inventory.terms import AnyCase


class SitesQuery(Input):
    slug: Annotated[str, Field(max_length=4096)] = ""
    """For the type `file`, a path."""
    type: Annotated[ComponentType | None, AnyCase, BlankIsNone] = None
    hash: Annotated[Text, AnyCase] = ""


class ComponentSite(Target):
    version: str
    hash: str
    status: str


class HashInUse(Reply):
    hash: str
    sites: int
    source_ssh: str
    home_directory: str


class HashesInUse(Reply):
    slug: str
    version: str
    type: ComponentType
    count: int
    hashes: list[HashInUse]

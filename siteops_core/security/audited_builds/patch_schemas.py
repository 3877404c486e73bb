from typing import Annotated, Literal

from pydantic import Field

from siteops_core.base.schemas import BlankIsEmptyList, Input, Reply, Text, TimeText, blank_is
from siteops_core.sites.fields import HomeUrl
from siteops_core.wordpress.components import ComponentType
from siteops_core.wordpress.inventory.terms import AnyCase, Named, Severity

MOST_COMPONENTS = 1000


class NewPatch(Named):
    """Where a patch for this version exists, a field that is left out stays as it is."""

    ignored = ("security_patch_id", "created_at", "updated_at")

    patched_version: Text = ""
    download_url: HomeUrl = ""
    title: Text = ""
    description: Annotated[str, Field(max_length=20_000), blank_is("")] = ""
    severity: Annotated[Severity | Literal[""], AnyCase, blank_is("")] = ""
    public: bool = True
    """False embargoes it."""


class Offer(Reply):
    slug: str
    version: str
    type: ComponentType
    patched_version: str
    download_url: str
    severity: str


class PatchRecord(Offer):
    security_patch_id: int
    title: str
    description: str
    public: bool
    created_at: TimeText
    updated_at: TimeText


class Manifest(Reply):
    generated: str
    patches: dict[str, PatchRecord]
    """By `type|slug|version`."""


class DeletedPatch(Reply):
    deleted: Literal[True] = True
    id: int


class Installed(Input):
    slug: Text = ""
    version: Text = ""
    type: Annotated[Text, AnyCase, blank_is("plugin")] = "plugin"


class Question(Input):
    components: Annotated[list[Installed], Field(max_length=MOST_COMPONENTS), BlankIsEmptyList] = []

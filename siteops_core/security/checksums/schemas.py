from typing import Annotated, Any, Literal

from typing_extensions import TypedDict

from siteops_core.base.schemas import Input, Reply, Text, blank_is
from siteops_core.wordpress.inventory.terms import AnyCase
from siteops_core.wordpress.inventory.verification import Status


class StatusQuery(Input):
    status: Annotated[Literal["fail", "unknown"], AnyCase, blank_is("fail")] = "fail"
    """`unknown` lists the environments that could not be checked."""


class LastAnswer(TypedDict):
    status: Status
    checked_at: str
    age_seconds: int


class Standing(TypedDict):
    site_id: int
    site_name: str
    site_slug: str
    environment: str
    environment_id: int
    home_url: str
    address: str
    username: str
    port: int
    status: Status
    last_answer: LastAnswer | None


class CoreFailure(Standing):
    core_checksum_details: dict[str, Any]


class PluginFailure(Standing):
    modified_count: int
    slugs_affected: list[str]
    plugin_checksum_details: dict[str, Any]


class PluginTotal(TypedDict):
    slug: str
    sites_count: int
    files_count: int


class PluginFailures(TypedDict):
    failures: list[PluginFailure]
    plugin_totals: list[PluginTotal]


class DiffRequest(Input):
    site_slug: Text = ""
    plugin_slug: Text = ""
    environment: Text = ""


class PluginDiff(Reply):
    site_slug: str
    plugin_slug: str
    version: str
    diff: str
    """A unified diff from the directory's build to the installed one. Empty if they are the same."""

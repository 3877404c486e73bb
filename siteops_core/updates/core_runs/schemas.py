from typing import Annotated

from pydantic import AliasChoices, BeforeValidator, Field

from siteops_core.base.schemas import (
    BlankIsEmptyList,
    BlankIsNone,
    Count,
    Flag,
    FromJsonText,
    Input,
    Reply,
    Text,
    TimeText,
    blank_is,
)
from siteops_core.jobs.commands.schemas import Targeted
from siteops_core.jobs.schemas import Queued
from siteops_core.sites.ingest.commands import Data
from siteops_core.updates.core_runs.models import Ending, RunStatus, Triage
from siteops_core.updates.schemas import VersionText
from siteops_core.wordpress.inventory.schemas import SiteText
from siteops_core.wordpress.inventory.terms import AnyCase


def _cut(value: object) -> object:
    return value[:4000].replace("\0", "\ufffd") if isinstance(value, str) else value or ""


Output = Annotated[str, BeforeValidator(_cut)]
Word = Annotated[SiteText, AnyCase]
Known = Annotated[Count | None, BlankIsNone]


class PostedResult(Input):
    site: SiteText = ""
    """As `slug-production`."""
    url: SiteText = ""
    result: Annotated[Ending, AnyCase]
    action: Word = ""
    stage: Word = ""
    core_before: SiteText = Field(default="", validation_alias=AliasChoices("core_before", "from"))
    core_after: SiteText = Field(default="", validation_alias=AliasChoices("core_after", "to"))
    reason: Output = ""
    excerpt: Output = ""
    exit_code: Annotated[Annotated[int, Field(ge=-(2**31), lt=2**31)] | None, BlankIsNone] = None


class PostedCounts(Input):
    """One that is left out is counted from the results."""

    total: Known = None
    updated: Known = None
    skipped: Known = None
    failed: Known = None
    probed: Known = None


class PostedRun(Data):
    target: SiteText = ""
    flags: Annotated[SiteText, BeforeValidator(lambda v: " ".join(map(str, v)) if isinstance(v, list) else v)] = ""
    version_requested: SiteText = ""
    version_resolved: SiteText = ""
    parallel: Annotated[Count, blank_is(0)] = 0
    duration_seconds: Annotated[float, Field(ge=0, lt=10**9), blank_is(0)] = 0
    counts: Annotated[PostedCounts, BeforeValidator(lambda value: value or {})] = PostedCounts()
    results: Annotated[list[PostedResult], Field(max_length=30_000), FromJsonText, BlankIsEmptyList] = []


class RunOptions(Input):
    version: Annotated[VersionText | None, BlankIsNone] = None
    """Without it, each site gets the update that it is offered."""
    probe: Flag = False
    """Only check that each site is fit to be updated."""


class NewRun(RunOptions, Targeted):
    """Without targets, it is for Production of every active site that has WordPress and an SSH login."""


class RunStarted(Queued):
    core_update_run_id: int


class RunRecord(Reply):
    core_update_run_id: int
    status: RunStatus
    target: str
    flags: str
    version_requested: str
    version_resolved: str
    parallel: int
    duration_seconds: int
    total: int
    updated_count: int
    skipped_count: int
    failed_count: int
    probed_count: int
    created_at: TimeText


class Group(Reply):
    error_class: str
    result: Ending
    n: int


class FullRun(RunRecord):
    groups: list[Group] = []


class ResultRecord(Reply):
    core_update_result_id: int
    core_update_run_id: int
    site_id: int | None
    environment_id: int | None
    site: str
    url: str
    home_url: str
    result: Ending
    action: str
    stage: str
    core_before: str
    core_after: str
    reason: str
    excerpt: str
    exit_code: int | None
    error_class: str
    status: Triage
    notes: str


class RunsQuery(Input):
    page: Annotated[int, Field(ge=1, le=10**9), blank_is(1)] = 1
    per_page: Annotated[int, Field(ge=1), blank_is(20)] = 20
    """At most 50."""


class ResultsQuery(Input):
    result: Annotated[Ending | None, AnyCase, BlankIsNone] = None
    action: Text = ""
    stage: Text = ""
    error_class: Text = ""
    status: Annotated[Triage | None, AnyCase, BlankIsNone] = None


class Triaged(Input):
    status: Annotated[Annotated[Text, AnyCase] | None, Field(json_schema_extra={"enum": [*Triage, None]})] = None
    notes: Annotated[str, Field(max_length=10_000)] | None = None

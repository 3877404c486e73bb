from typing import Annotated, Literal

from pydantic import Field, StringConstraints
from typing_extensions import TypedDict

from siteops_core.base.schemas import Reply, Text, TimeText, blank_is
from siteops_core.security.audited_builds.patch_schemas import PatchRecord
from siteops_core.security.audited_builds.schemas import Finding
from siteops_core.security.vulnerabilities.feeds import FeedState
from siteops_core.security.vulnerabilities.models import Progress
from siteops_core.sites.replies import Target
from siteops_core.wordpress.components import ComponentType
from siteops_core.wordpress.inventory.terms import AnyCase, Named, Severity


class Track(Named):
    status: Annotated[Text, AnyCase, Field(json_schema_extra={"enum": list(Progress)})] = ""


class Remark(Named):
    note: Annotated[str, StringConstraints(strip_whitespace=True, max_length=10_000), blank_is("")] = ""


class Note(TypedDict):
    note: str
    date: str


class _Version(Reply):
    slug: str
    version: str
    type: ComponentType


class TrackingRecord(_Version):
    status: Progress = Progress.NEW
    notes: list[Note] = Field(default_factory=list)
    created_at: TimeText | None = None
    updated_at: TimeText | None = None
    resolved_at: TimeText | None = None


class Resolved(Reply):
    status: Literal["resolved"] = "resolved"
    affected_sites: int


class AffectedSite(Target):
    installed_version: str
    ssh: str
    home_directory: str


class Threat(_Version):
    title: str
    severity: Severity
    audit_date: TimeText | None
    """When its newest finding was made."""
    findings: list[Finding]
    affected_count: int
    affected_sites: list[AffectedSite]
    tracking: TrackingRecord
    patch: PatchRecord | None


class Undecided(_Version):
    reason: Literal["unknown_version", "unrated_advisory"]
    affected_count: int


class Threats(Reply):
    threats: list[Threat]
    total_threats: int
    severity_summary: dict[Severity, int]
    fleet_size: int
    advisories: FeedState
    undecided: list[Undecided]
    """What may be a threat: a flawed component with no readable version, or a flaw that nobody has rated yet."""

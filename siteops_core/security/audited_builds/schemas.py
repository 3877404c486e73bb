from typing import Annotated, Any, Literal

from pydantic import Field

from siteops_core.base.schemas import BlankIsNone, Flag, Input, Reply, Text, TimeText, blank_is, if_given
from siteops_core.wordpress.components import ComponentType
from siteops_core.wordpress.inventory.terms import AnyCase, Severity

Verdict = Severity | Literal["clean", "unaudited"]


class Finding(Reply):
    finding_code: str
    severity: Severity
    title: str
    description: str
    vuln_type: str
    cve: str
    cvss_score: float | None
    recommendation: str
    source: str
    wordfence_link: str
    discovered_at: TimeText | None
    elevated: bool = True
    patched_versions: list[str] = Field(default_factory=list)
    copyrights: dict[str, Any] = Field(default_factory=dict)
    """A feed's notices. Show them, and the link, wherever you show the finding."""


class Summary(Reply):
    total: int
    audited: int
    unaudited: int
    malware: int
    critical: int
    high: int
    medium: int
    low: int
    clean: int
    coverage_pct: int
    generated_at: str


class CoveredComponent(Reply):
    kind: ComponentType
    slug: str
    name: str
    version: str
    hash: str
    short_hash: str
    status: Verdict = "unaudited"
    malware: bool | None = if_given()
    key_issue: str | None = if_given()
    findings_count: int | None = if_given()


class EnvironmentCoverage(Reply):
    site_id: int
    environment_id: int
    environment: str
    summary: Summary
    components: list[CoveredComponent]


class AuditFacts(Reply):
    id: int
    date: TimeText
    auditor: str
    scope: str


class BuildReport(Reply):
    hash: str
    slug: str
    display_name: str
    version: str
    status: Verdict
    findings: list[Finding] = []
    component_type: ComponentType | None = if_given()
    malware: bool | None = if_given()
    key_issue: str | None = if_given()
    audit: AuditFacts | None = if_given()


class TypeCoverage(Reply):
    unique_hashes: int
    audited: int


class FleetCoverage(Reply):
    total_sites: int
    total_unique_hashes: int
    audited_hashes: int
    unaudited_hashes: int
    coverage_pct: float
    without_hashes: dict[ComponentType, int]
    """Installs whose collector sent no hash."""
    by_type: dict[str, TypeCoverage]


class CountsQuery(Input):
    show_all: Flag = False
    """Count findings that are not elevated too."""


class FlawedComponent(Reply):
    slug: str
    type: ComponentType
    display_name: str
    finding_count: int = 0
    worst_sev_num: int = 0
    fleet_sites: int = 0


class SeverityCounts(Reply):
    counts: dict[Severity, int]
    """Components, each under its worst finding."""
    by_severity: dict[Severity, list[FlawedComponent]]
    fleet_hashes: dict[str, int]
    """For each hash with findings, the sites that run it."""


class QueueQuery(Input):
    limit: Annotated[int, Field(ge=1, le=10_000), blank_is(30)] = 30
    type: Annotated[ComponentType | None, AnyCase, BlankIsNone] = None
    model: Text = ""
    """An auditor. What only others have audited then follows what nobody has."""
    group_by: Annotated[Literal["hash", "version", "slug-latest"], blank_is("hash")] = "hash"


class QueuedBuild(Reply):
    slug: str
    version: str
    type: ComponentType
    title: str
    hash: str
    sites: int
    source_ssh: str
    home_directory: str
    audit_tier: int
    """0 was never audited, 1 only by another auditor, and 2 is covered."""
    hashes_count: int | None = if_given()
    latest_version: str | None = if_given()
    sites_on_latest: int | None = if_given()
    versions_in_fleet: int | None = if_given()
    code_audited: bool | None = if_given()
    audited_variant_count: int | None = if_given()
    unaudited_variant_count: int | None = if_given()
    queue_action: Literal["full_audit", "variant_merge", "covered"] | None = if_given()

"""Reads audited builds from a file. A file with any fault changes nothing."""

from typing import Annotated, Literal

from pydantic import Field, TypeAdapter, ValidationError
from pydantic_core import from_json
from sqlalchemy import delete, tuple_

from siteops_core.base.clock import now
from siteops_core.base.errors import BadRequest, invalid_input
from siteops_core.base.installation import Installation
from siteops_core.base.patterns import matching
from siteops_core.base.schemas import BlankIsNone, Input, Moment, Name, Text, blank_is
from siteops_core.base.web.inputs import refuse_unstorable
from siteops_core.security.audited_builds.models import AuditedBuild, BuildFinding
from siteops_core.security.vulnerabilities.importing import FlawsLearned
from siteops_core.sites.fields import HomeUrl
from siteops_core.wordpress.components import ComponentType
from siteops_core.wordpress.inventory.terms import AnyCase, Severity

BATCH = 400
Prose = Annotated[str, Field(max_length=100_000), blank_is("")]


class ImportedFinding(Input):
    finding_code: Text = ""
    severity: Annotated[Severity, AnyCase]
    title: Annotated[str, Field(min_length=1, max_length=1000)]
    description: Prose = ""
    vuln_type: Text = ""
    cve: Text = ""
    cvss_score: Annotated[Annotated[float, Field(ge=0, le=10)] | None, BlankIsNone] = None
    recommendation: Prose = ""
    source: Text = ""
    wordfence_link: Annotated[HomeUrl, blank_is("")] = ""
    discovered_at: Annotated[Moment | None, BlankIsNone] = None
    elevated: bool = True


class ImportedBuild(Input):
    hash: Annotated[str, matching(r"^[0-9a-f]{64}$", "must be a SHA-256 of 64 hexadecimal digits"), AnyCase]
    type: Annotated[ComponentType, AnyCase] = ComponentType.PLUGIN
    slug: Name
    version: Text = ""
    display_name: Text = ""
    status: Annotated[Severity | Literal["clean"], AnyCase] = "clean"
    malware: bool = False
    key_issue: Prose = ""
    model: Text = ""
    scope: Text = ""
    date: Moment = Field(default_factory=now)
    public: bool = True
    findings: list[ImportedFinding] = []


def import_builds(installation: Installation, text: bytes) -> int:
    builds = list({(each.hash, each.model): each for each in _read(text)}.values())
    with installation.writing() as ctx:
        for start in range(0, len(builds), BATCH):
            batch = builds[start : start + BATCH]
            same = tuple_(AuditedBuild.hash, AuditedBuild.model).in_([(each.hash, each.model) for each in batch])
            ctx.db.execute(delete(AuditedBuild).where(same), execution_options={"synchronize_session": False})
            ctx.db.add_all(map(_row, batch))
            ctx.db.flush()
        ctx.publish(FlawsLearned())
    return len(builds)


def _read(text: bytes) -> list[ImportedBuild]:
    try:
        refuse_unstorable(listed := from_json(text, allow_inf_nan=False))
        return TypeAdapter(list[ImportedBuild]).validate_python(listed)
    except ValidationError as error:
        raise BadRequest(f"Nothing was imported. {invalid_input(error).message}") from None
    except ValueError as error:
        raise BadRequest(f"Nothing was imported. The file is not valid JSON: {error}.") from None


def _row(build: ImportedBuild) -> AuditedBuild:
    findings = sorted(build.findings, key=lambda each: -each.severity.rank)
    severities = [each.severity for each in findings]
    if isinstance(build.status, Severity):
        severities.append(build.status)
    return AuditedBuild(
        **build.model_dump(exclude={"status", "findings", "key_issue"}),
        severity=Severity.CRITICAL if build.malware else max(severities, key=lambda each: each.rank, default=None),
        key_issue=build.key_issue or next((each.title for each in findings), ""),
        findings=[BuildFinding(**each.model_dump()) for each in findings],
    )

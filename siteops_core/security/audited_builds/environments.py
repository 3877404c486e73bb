"""How much of one environment has been audited."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import bindparam, literal, select, true, union, union_all
from sqlalchemy.orm import selectinload

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.errors import NotFound
from siteops_core.base.events import subscriber
from siteops_core.security.audited_builds.models import AuditedBuild
from siteops_core.security.audited_builds.schemas import AuditFacts, BuildReport, CoveredComponent, Finding, Summary
from siteops_core.sites.details import merge_details
from siteops_core.sites.models import Environment
from siteops_core.wordpress.components import ComponentType
from siteops_core.wordpress.inventory.ingest import EnvironmentSynced
from siteops_core.wordpress.inventory.models import Component, HashedFile, Install

ORDER = ("malware", "critical", "high", "medium", "low", "clean", "unaudited")

# A drop-in is also a loose file, and counts as that.
_OWN_INSTALLS = (Install.environment_id == bindparam("id")) & (Install.hash != "") & (Install.status != "dropin")
_OWN_FILES = HashedFile.environment_id == bindparam("id")
_HASHES = union(select(Install.hash).where(_OWN_INSTALLS), select(HashedFile.hash).where(_OWN_FILES))
_HELD = union_all(
    select(Install.install_id.label("id"), Install.hash).where(_OWN_INSTALLS),
    select(literal(0) - HashedFile.hashed_file_id, HashedFile.hash).where(_OWN_FILES),
).subquery()
_PUBLIC_VERDICTS = select(_HELD.c.id, AuditedBuild.public, AuditedBuild.malware, AuditedBuild.severity).outerjoin_from(
    _HELD, AuditedBuild, (AuditedBuild.hash == _HELD.c.hash) & AuditedBuild.public
)


class _Held(NamedTuple):
    kind: ComponentType
    slug: str
    name: str
    version: str
    hash: str


@subscriber
def keep_summary(ctx: Context, event: EnvironmentSynced) -> None:
    """Customers can read `details`, so it leaves out what is embargoed."""
    worst: dict[int, str] = {}
    rows = ctx.db.connection().execute(_PUBLIC_VERDICTS, {"id": event.environment.environment_id})
    for held, is_audited, malware, severity in rows.all():
        group = _group(malware, severity) if is_audited else "unaudited"
        worst[held] = min(group, worst.get(held, group), key=ORDER.index)
    if worst or "audit_summary" in event.environment.details:
        merge_details(ctx, event.environment, {"audit_summary": _summary(list(worst.values())).model_dump()})


def coverage_of(ctx: Context, environment: Environment) -> tuple[Summary, list[CoveredComponent]]:
    audits = _audits(ctx, environment)
    grouped = []
    for held in _held(ctx, environment):
        shown, group = CoveredComponent(**held._asdict(), short_hash=held.hash[:12]), "unaudited"
        if own := audits.get(held.hash):
            shown.status, shown.malware, shown.key_issue = own[0].severity or "clean", own[0].malware, own[0].key_issue
            shown.findings_count, group = len(_findings(own)), _group(own[0].malware, own[0].severity)
        grouped.append((group, shown))
    grouped.sort(key=lambda pair: (ORDER.index(pair[0]), pair[1].name.lower()))
    return _summary([group for group, _ in grouped]), [shown for _, shown in grouped]


def report_on(ctx: Context, environment: Environment, digest: str) -> BuildReport:
    held = next((each for each in _held(ctx, environment) if each.hash == digest), None)
    if held is None:
        raise NotFound("Nothing on this environment has that hash.")
    report = BuildReport(hash=digest, slug=held.slug, display_name=held.name, version=held.version, status="unaudited")
    if audits := _audits(ctx, environment).get(digest):
        worst = audits[0]
        report.status, report.malware, report.key_issue = worst.severity or "clean", worst.malware, worst.key_issue
        report.component_type, report.findings = worst.type, _findings(audits)
        report.audit = AuditFacts(id=worst.audited_build_id, date=worst.date, auditor=worst.model, scope=worst.scope)
    return report


def _held(ctx: Context, environment: Environment) -> list[_Held]:
    own = {"id": environment.environment_id}
    installs = select(Component.type, Component.slug, Component.title, Install.version, Install.hash).join(Component)
    files = select(HashedFile.path, HashedFile.hash).where(_OWN_FILES)
    return [
        _Held(kind, slug, title or slug, version, digest)
        for kind, slug, title, version, digest in ctx.db.execute(installs.where(_OWN_INSTALLS), own)
    ] + [_Held(ComponentType.FILE, path, path, "", digest) for path, digest in ctx.db.execute(files, own)]


def _audits(ctx: Context, environment: Environment) -> dict[str, list[AuditedBuild]]:
    """Those that the caller may know of, by hash. The worst verdict comes first, and of equal ones the newest."""
    visible = true() if ctx.caller.has_all_sites else AuditedBuild.public
    wanted = select(AuditedBuild).where(AuditedBuild.hash.in_(_HASHES), visible).order_by(AuditedBuild.date.desc())
    rows = ctx.db.scalars(wanted.options(selectinload(AuditedBuild.findings)), {"id": environment.environment_id})
    audits = defaultdict(list)
    for audit in sorted(rows, key=lambda each: ORDER.index(_group(each.malware, each.severity))):
        audits[audit.hash].append(audit)
    return audits


def _findings(audits: Sequence[AuditedBuild]) -> list[Finding]:
    findings = [Finding.model_validate(each) for audit in audits for each in audit.findings]
    return sorted(findings, key=lambda each: -each.severity.rank)


def _group(malware: bool, severity: str | None) -> str:
    return "malware" if malware else severity or "clean"


def _summary(groups: Sequence[str]) -> Summary:
    counts, total = Counter(groups), len(groups)
    audited = total - counts["unaudited"]
    return Summary(
        **{group: counts[group] for group in ORDER},
        total=total,
        audited=audited,
        coverage_pct=100 * audited // total if total else 0,
        generated_at=now().isoformat(timespec="seconds"),
    )

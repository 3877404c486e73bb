"""How much of the fleet has been audited, and what the audits found in it."""

from collections import Counter, defaultdict

from sqlalchemy import func, select, true

from siteops_core.base.context import Context
from siteops_core.security.audited_builds.models import AuditedBuild, BuildFinding
from siteops_core.security.audited_builds.schemas import FlawedComponent, FleetCoverage, SeverityCounts, TypeCoverage
from siteops_core.wordpress.components import ComponentType
from siteops_core.wordpress.inventory.builds import running_builds
from siteops_core.wordpress.inventory.places import IN_PRODUCTION
from siteops_core.wordpress.inventory.terms import Severity

_PLURALS = {
    ComponentType.PLUGIN: "plugins",
    ComponentType.THEME: "themes",
    ComponentType.MU_PLUGIN: "mu_plugins",
    ComponentType.FILE: "files",
}


def audited_hashes(ctx: Context, *, by: str = "") -> set[str]:
    wanted = select(AuditedBuild.hash).where(AuditedBuild.model == by if by else true())
    return set(ctx.db.connection().scalars(wanted).all())


def fleet_coverage(ctx: Context) -> FleetCoverage:
    audited = audited_hashes(ctx)
    hashes: dict[ComponentType, set[str]] = {kind: set() for kind in _PLURALS}
    unhashed = {ComponentType.PLUGIN: 0, ComponentType.THEME: 0}
    for build in running_builds(ctx):
        if build.hash:
            hashes[build.type].add(build.hash)
        else:
            unhashed[ComponentType.THEME if build.type is ComponentType.THEME else ComponentType.PLUGIN] += build.sites
    every = set().union(*hashes.values())
    covered = len(every & audited)
    return FleetCoverage(
        total_sites=ctx.db.scalar(select(func.count()).select_from(IN_PRODUCTION.subquery())) or 0,
        total_unique_hashes=len(every),
        audited_hashes=covered,
        unaudited_hashes=len(every) - covered,
        coverage_pct=1000 * covered // len(every) / 10 if every else 0,
        without_hashes=unhashed,
        by_type={
            _PLURALS[kind]: TypeCoverage(unique_hashes=len(own), audited=len(own & audited))
            for kind, own in hashes.items()
        },
    )


def severity_counts(ctx: Context, *, show_all: bool) -> SeverityCounts:
    found: defaultdict[str, set[tuple[Severity, str]]] = defaultdict(set)
    findings = select(AuditedBuild.hash, BuildFinding.severity, BuildFinding.title).join(BuildFinding)
    for digest, severity, title in ctx.db.execute(findings.where(true() if show_all else BuildFinding.elevated)):
        found[digest].add((severity, title))
    sites: Counter[str] = Counter()
    flawed: dict[tuple[ComponentType, str], tuple[FlawedComponent, set[tuple[Severity, str]]]] = {}
    for build in running_builds(ctx) if found else ():
        if build.hash in found:
            shown = FlawedComponent(slug=build.slug, type=build.type, display_name=build.title or build.slug)
            shown, own = flawed.setdefault((build.type, build.slug), (shown, set()))
            own |= found[build.hash]
            shown.fleet_sites += build.sites
            sites[build.hash] += build.sites
    by_severity: dict[Severity, list[FlawedComponent]] = {severity: [] for severity in reversed(Severity)}
    for shown, own in sorted(flawed.values(), key=lambda pair: (-pair[0].fleet_sites, pair[0].slug)):
        worst = max((severity for severity, _ in own), key=lambda each: each.rank)
        shown.finding_count, shown.worst_sev_num = len(own), worst.rank
        by_severity[worst].append(shown)
    counts = {severity: len(listed) for severity, listed in by_severity.items()}
    return SeverityCounts(counts=counts, by_severity=by_severity, fleet_hashes=sites)

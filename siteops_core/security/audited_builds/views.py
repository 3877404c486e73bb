from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.web.endpoints import endpoint
from siteops_core.security.audited_builds.environments import coverage_of, report_on
from siteops_core.security.audited_builds.fleet import fleet_coverage, severity_counts
from siteops_core.security.audited_builds.queue import audit_queue
from siteops_core.security.audited_builds.schemas import (
    BuildReport,
    CountsQuery,
    EnvironmentCoverage,
    FleetCoverage,
    QueuedBuild,
    QueueQuery,
    SeverityCounts,
)
from siteops_core.sites.models import Environment

COVERAGE = "/sites/{site_id}/environments/{environment_id}/audit-coverage"


@endpoint("GET", COVERAGE, needs=Right.SITES)
def show_coverage(ctx: Context, environment: Environment) -> EnvironmentCoverage:
    """Each hashed plugin, theme and file of the environment with its audit's verdict, worst first."""
    summary, components = coverage_of(ctx, environment)
    return EnvironmentCoverage(
        site_id=environment.site_id,
        environment_id=environment.environment_id,
        environment=environment.environment,
        summary=summary,
        components=components,
    )


@endpoint("GET", COVERAGE + "/{hash}", needs=Right.SITES)
def show_build(ctx: Context, environment: Environment, hash: str) -> BuildReport:
    """What audits found in one of the environment's builds."""
    return report_on(ctx, environment, hash.lower())


@endpoint("GET", "/security-coverage", needs=Right.STAFF)
def show_fleet_coverage(ctx: Context) -> FleetCoverage:
    """How many of the distinct builds on Production have been audited."""
    return fleet_coverage(ctx)


@endpoint("GET", "/fleet-severity-counts", needs=Right.STAFF)
def count_severities(ctx: Context, query: CountsQuery) -> SeverityCounts:
    """The components on Production whose exact builds have findings."""
    return severity_counts(ctx, show_all=query.show_all)


@endpoint("GET", "/component-queue", needs=Right.STAFF)
def list_queue(ctx: Context, query: QueueQuery) -> list[QueuedBuild]:
    """The builds to audit next."""
    return audit_queue(ctx, query)

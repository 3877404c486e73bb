"""Groups the fleet's flaws into threats: one for each version of each component."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice

from sqlalchemy import func, select

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.security.audited_builds.models import AuditedBuild, BuildFinding, Patch
from siteops_core.security.audited_builds.patch_schemas import PatchRecord
from siteops_core.security.audited_builds.schemas import Finding
from siteops_core.security.vulnerabilities.feeds import feed_state
from siteops_core.security.vulnerabilities.matching import Hit, hits
from siteops_core.security.vulnerabilities.models import Attribution, Feed, Flaw, Tracking
from siteops_core.security.vulnerabilities.schemas import AffectedSite, Threat, Threats, TrackingRecord, Undecided
from siteops_core.sites.access import reachable
from siteops_core.wordpress.components import ComponentType
from siteops_core.wordpress.inventory.places import Place, places
from siteops_core.wordpress.inventory.terms import SERIOUS

Key = tuple[ComponentType, str, str]


def list_threats(ctx: Context) -> Threats:
    where = places(ctx, reachable(ctx.caller, Right.STAFF))
    grouped: defaultdict[Key, list[Hit]] = defaultdict(list)
    doubts: defaultdict[tuple[Key, str], set[int]] = defaultdict(set)
    for hit in hits(ctx, where):
        if hit.is_certain and hit.flaw.severity:
            grouped[*hit.product, hit.flaw.audited_version or hit.version].append(hit)
        else:
            reason = "unrated_advisory" if hit.is_certain else "unknown_version"
            doubts[(*hit.product, hit.version), reason].update(hit.environment_ids)
    threats = list(_threats(ctx, grouped, where))
    threats.sort(key=lambda each: (-each.severity.rank, -each.affected_count, each.slug, each.version))
    severities = Counter(each.severity for each in threats)
    return Threats(
        threats=threats,
        total_threats=len(threats),
        severity_summary={severity: severities[severity] for severity in SERIOUS},
        fleet_size=len({place.site_id for place in where.values()}),
        advisories=feed_state(ctx),
        undecided=[
            Undecided(type=kind, slug=slug, version=version, reason=reason, affected_count=len(ids))
            for ((kind, slug, version), reason), ids in sorted(doubts.items())
        ],
    )


def _threats(ctx: Context, grouped: Mapping[Key, Sequence[Hit]], where: Mapping[int, Place]) -> Iterator[Threat]:
    flaws = {hit.flaw for same in grouped.values() for hit in same}
    from_feed = _from_feed(ctx, [each.row_id for each in flaws if each.audited_version is None])
    from_audits = _from_audits(ctx, [each.row_id for each in flaws if each.audited_version is not None])
    tracked = {(row.type, row.slug, row.version): row for row in ctx.db.scalars(select(Tracking))}
    patches = {(row.type, row.slug.lower(), row.version): row for row in ctx.db.scalars(select(Patch))}
    order = {environment_id: position for position, environment_id in enumerate(where)}
    for key, same in grouped.items():
        by_code = {
            flaw.code: (from_feed if flaw.audited_version is None else from_audits).get(flaw.row_id)
            for flaw in (hit.flaw for hit in same)
        }
        if not (findings := sorted(filter(None, by_code.values()), key=lambda each: -each.severity.rank)):
            continue  # An import has just replaced them.
        installed = {environment_id: hit.version for hit in same for environment_id in hit.environment_ids}
        named = {"type": key[0], "slug": key[1], "version": key[2]}
        threat = Threat(
            **named,
            title=same[0].title or key[1],
            severity=findings[0].severity,
            audit_date=max((each.discovered_at for each in findings if each.discovered_at), default=None),
            findings=findings,
            affected_count=len(installed),
            affected_sites=[],
            tracking=TrackingRecord.model_validate(tracked.get(key, named)),
            patch=PatchRecord.model_validate(patches[key]) if key in patches else None,
        )
        threat.affected_sites += [
            _site(where[each], installed[each]) for each in sorted(installed, key=order.__getitem__)
        ]
        yield threat


def _site(place: Place, version: str) -> AffectedSite:
    return {
        "site_id": place.site_id,
        "name": place.name,
        "environment_id": place.environment_id,
        "environment": place.environment,
        "home_url": place.home_url,
        "installed_version": version,
        "ssh": place.ssh,
        "home_directory": place.home_directory,
    }


def _from_feed(ctx: Context, ids: Collection[int]) -> dict[int, Finding]:
    as_stored = (getattr(Flaw, name) for name in Finding.model_fields if hasattr(Flaw, name))
    wanted = (
        select(Flaw.flaw_id, Flaw.attribution, *as_stored, Feed.source)
        .join(Feed)
        .add_columns(
            Flaw.advisory.label("finding_code"),
            Flaw.remediation.label("recommendation"),
            Flaw.link.label("wordfence_link"),
            Flaw.published_at.label("discovered_at"),
        )
    )
    rows = [row for some in _batches(ids) for row in ctx.db.execute(wanted.where(Flaw.flaw_id.in_(some))).mappings()]
    notices = {row.digest: row.copyrights for row in ctx.db.scalars(select(Attribution))} if rows else {}
    return {row["flaw_id"]: Finding(**row, copyrights=notices[row["attribution"]]) for row in rows}


def _from_audits(ctx: Context, ids: Collection[int]) -> dict[int, Finding]:
    columns = (column for column in BuildFinding.__table__.c if column.name != "discovered_at")
    date = func.coalesce(BuildFinding.discovered_at, AuditedBuild.date).label("discovered_at")
    wanted = select(*columns, date).join_from(BuildFinding, AuditedBuild)
    return {
        row["build_finding_id"]: Finding(**row)
        for some in _batches(ids)
        for row in ctx.db.execute(wanted.where(BuildFinding.build_finding_id.in_(some))).mappings()
    }


def _batches(ids: Collection[int]) -> Iterator[list[int]]:
    remaining = iter(ids)
    return iter(lambda: list(islice(remaining, 10_000)), [])

"""Sets what is known of serious flaws against what every environment has, active or not."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from sqlalchemy import Text, cast, func, literal, select, union_all

from siteops_core.base.context import Context
from siteops_core.security.audited_builds.models import AuditedBuild, BuildFinding
from siteops_core.security.vulnerabilities.feeds import feed_in_use
from siteops_core.security.vulnerabilities.models import Flaw
from siteops_core.security.vulnerabilities.ranges import Range
from siteops_core.wordpress.components import ComponentType
from siteops_core.wordpress.inventory.builds import components
from siteops_core.wordpress.inventory.models import Component, HashedFile, Install
from siteops_core.wordpress.inventory.places import Place
from siteops_core.wordpress.inventory.terms import SERIOUS, Severity

Product = tuple[ComponentType, str]
"""A type, and a slug in lower case."""
CORE: Product = (ComponentType.CORE, "wordpress")


class KnownFlaw(NamedTuple):
    row_id: int
    code: str
    """What names it from one import to the next."""
    severity: Severity | None
    title: str
    versions: Range
    audited_version: str | None
    """None for an advisory."""


class Hit(NamedTuple):
    product: Product
    title: str
    version: str
    """The one that is installed."""
    flaw: KnownFlaw
    is_certain: bool
    environment_ids: list[int]


def hits(ctx: Context, where: Mapping[int, Place]) -> Iterator[Hit]:
    flaws: defaultdict[Product, list[KnownFlaw]] = defaultdict(list)
    for product, flaw in (*_advisories(ctx), *_audit_findings(ctx)):
        flaws[product].append(flaw)
    for product, title, version, listed_ids in _installed(ctx, flaws, where):
        found = [(flaw, held) for flaw in flaws[product] if (held := flaw.versions.holds(version)) is not False]
        if found and (ids := [each for each in set(map(int, listed_ids.split(","))) if each in where]):
            yield from (Hit(product, title, version, flaw, bool(held), ids) for flaw, held in found)
    yield from _flawed_files(ctx, where)


def _advisories(ctx: Context) -> Iterator[tuple[Product, KnownFlaw]]:
    if (feed := feed_in_use(ctx)) is None:
        return
    wanted = select(Flaw.type, Flaw.slug, Flaw.flaw_id, Flaw.advisory, Flaw.severity, Flaw.title)
    wanted = wanted.add_columns(Flaw.lowest, Flaw.includes_lowest, Flaw.highest, Flaw.includes_highest).where(
        Flaw.feed_id == feed.feed_id, Flaw.severity.in_(SERIOUS) | Flaw.severity.is_(None)
    )
    in_fleet = union_all(select(func.lower(Component.slug)), select(literal(CORE[1])))
    rows = ctx.db.connection().execute(wanted.where(Flaw.slug.in_(in_fleet)))
    for row in rows.all():
        kind, slug, flaw_id, code, severity, title = row[:6]
        yield (kind, slug), KnownFlaw(flaw_id, code, severity, title, Range._make(row[6:]), None)


_FINDINGS = (
    select(BuildFinding.build_finding_id, BuildFinding.severity, BuildFinding.title)
    .join(AuditedBuild)
    .where(BuildFinding.severity.in_(SERIOUS))
)


def _audit_findings(ctx: Context) -> Iterator[tuple[Product, KnownFlaw]]:
    """A flaw in an audited version is taken to be in the older ones too."""
    wanted = _FINDINGS.add_columns(AuditedBuild.type, AuditedBuild.slug, AuditedBuild.version)
    rows = ctx.db.connection().execute(wanted.where(AuditedBuild.type != ComponentType.FILE))
    for finding_id, severity, title, kind, slug, version in rows.all():
        product = (ComponentType.PLUGIN if kind is ComponentType.MU_PLUGIN else kind, slug.lower())
        yield product, KnownFlaw(finding_id, f"{version} {title}", severity, title, Range(highest=version), version)


def _flawed_files(ctx: Context, where: Mapping[int, Place]) -> Iterator[Hit]:
    """A file has no version, so it goes by its hash."""
    wanted = _FINDINGS.add_columns(HashedFile.path, HashedFile.environment_id).where(
        AuditedBuild.type == ComponentType.FILE, HashedFile.hash == AuditedBuild.hash
    )
    for finding_id, severity, title, path, environment_id in ctx.db.connection().execute(wanted).all():
        if environment_id in where:
            flaw = KnownFlaw(finding_id, title, severity, title, Range(), "")
            yield Hit((ComponentType.FILE, path), path, "", flaw, True, [environment_id])


def _installed(
    ctx: Context, products: Collection[Product], where: Mapping[int, Place]
) -> Iterator[tuple[Product, str, str, str]]:
    """Each version with its title, and its environments' ids as a comma list: few of those are ever needed."""
    if CORE in products:
        on_core = defaultdict(list)
        for place in where.values():
            on_core[place.core].append(str(place.environment_id))
        yield from ((CORE, "WordPress", version, ",".join(ids)) for version, ids in on_core.items() if version)
    named = {own_id: ((kind, slug.lower()), title) for own_id, (kind, slug, title) in components(ctx).items()}
    ids = [own_id for own_id, (product, _) in named.items() if product in products]
    group = (Install.component_id, Install.version)
    grouped = select(*group, func.aggregate_strings(cast(Install.environment_id, Text), ",")).group_by(*group)
    for start in range(0, len(ids), 10_000):
        chosen = grouped.where(Install.component_id.in_(ids[start : start + 10_000]))
        for component_id, version, listed_ids in ctx.db.connection().execute(chosen).all():
            yield *named[component_id], version, listed_ids

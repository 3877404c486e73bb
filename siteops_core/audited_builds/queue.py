"""Which builds to audit next: those never audited, and of them the ones that most sites run."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from siteops_core.advisories.ranges import release_key
from siteops_core.audited_builds.fleet import audited_hashes
from siteops_core.audited_builds.schemas import QueuedBuild, QueueQuery
from siteops_core.base.context import Context
from siteops_core.census.builds import Build, running_builds
from siteops_core.census.places import places
from siteops_core.sites.models import Environment

NEVER_AUDITED, AUDITED_BY_OTHERS, COVERED = range(3)
Tier = Callable[[Build], int]


class _Entry(NamedTuple):
    tier: int
    sites: int
    build: Build
    """The one to read first."""
    more: dict[str, Any]


def audit_queue(ctx: Context, query: QueueQuery) -> list[QueuedBuild]:
    by_anyone = audited_hashes(ctx)
    by_auditor = audited_hashes(ctx, by=query.model) if query.model else by_anyone

    def tier(build: Build) -> int:
        return COVERED if build.hash in by_auditor else AUDITED_BY_OTHERS if build.hash in by_anyone else NEVER_AUDITED

    builds = [build for build in running_builds(ctx, query.type) if build.hash]
    grouping = {"hash": _by_hash, "version": _by_version, "slug-latest": _latest_of_each}[query.group_by]
    entries = sorted(grouping(builds, tier), key=lambda each: (each.tier, -each.sites, each.build.slug))[: query.limit]
    sources = places(ctx, Environment.environment_id.in_({each.build.environment_id for each in entries}))
    return [
        QueuedBuild(
            **{name: getattr(build, name) for name in ("slug", "version", "type", "title", "hash")},
            sites=sites,
            source_ssh=source.ssh,
            home_directory=source.home_directory,
            audit_tier=rank,
            **more,
        )
        for rank, sites, build, more in entries
        if (source := sources.get(build.environment_id))
    ]


def _by_hash(builds: Sequence[Build], tier: Tier) -> Iterator[_Entry]:
    for same in _grouped((each for each in builds if tier(each) < COVERED), lambda each: each.hash):
        yield _merged(same, tier, {})


def _by_version(builds: Sequence[Build], tier: Tier) -> Iterator[_Entry]:
    waiting = (each for each in builds if tier(each) < COVERED)
    for same in _grouped(waiting, lambda each: (each.type, each.slug, each.version)):
        yield _merged(same, tier, {"hashes_count": len(same)})


def _latest_of_each(builds: Sequence[Build], tier: Tier) -> Iterator[_Entry]:
    for same in _grouped(builds, lambda each: (each.type, each.slug)):
        versions = {each.version for each in same}
        latest = max(versions, key=lambda version: (release_key(version) or (), version))
        variants = [each for each in same if each.version == latest]
        audited = sum(tier(each) == COVERED for each in variants)
        more = {
            "hashes_count": len(variants),
            "latest_version": latest,
            "sites_on_latest": sum(each.sites for each in variants),
            "versions_in_fleet": len(versions),
            "code_audited": audited > 0,
            "audited_variant_count": audited,
            "unaudited_variant_count": len(variants) - audited,
            "queue_action": "covered" if audited == len(variants) else "variant_merge" if audited else "full_audit",
        }
        yield _merged(variants, tier, more)._replace(sites=sum(each.sites for each in same))


def _merged(builds: Sequence[Build], tier: Tier, more: dict[str, Any]) -> _Entry:
    if len(builds) == 1:
        return _Entry(tier(builds[0]), builds[0].sites, builds[0], more)
    first = min(builds, key=lambda each: (tier(each), -each.sites, each.hash))
    return _Entry(tier(first), sum(each.sites for each in builds), first, more)


def _grouped(builds: Iterable[Build], key: Callable[[Build], Hashable]) -> Iterable[list[Build]]:
    groups = defaultdict(list)
    for build in builds:
        groups[key(build)].append(build)
    return groups.values()

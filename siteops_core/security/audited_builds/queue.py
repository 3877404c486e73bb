"""Which builds to audit next: those never audited, and of them the ones that most sites run."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from operator import attrgetter
from typing import Any

from siteops_core.base.context import Context
from siteops_core.security.audited_builds.fleet import audited_hashes
from siteops_core.security.audited_builds.schemas import QueuedBuild, QueueQuery
from siteops_core.security.vulnerabilities.ranges import release_key
from siteops_core.sites.models import Environment
from siteops_core.wordpress.inventory.builds import Build, running_builds
from siteops_core.wordpress.inventory.places import places

NEVER_AUDITED, AUDITED_BY_OTHERS, COVERED = range(3)
_GROUPED_BY: dict[str, Callable[[Build], Hashable]] = {
    "hash": attrgetter("hash"),
    "version": attrgetter("type", "slug", "version"),
    "slug-latest": attrgetter("type", "slug"),
}
_sites = attrgetter("sites")


def audit_queue(ctx: Context, query: QueueQuery) -> list[QueuedBuild]:
    by_anyone = audited_hashes(ctx)
    by_auditor = audited_hashes(ctx, by=query.model) if query.model else by_anyone
    latest_only = query.group_by == "slug-latest"

    def tier(build: Build) -> int:
        return COVERED if build.hash in by_auditor else AUDITED_BY_OTHERS if build.hash in by_anyone else NEVER_AUDITED

    def rank(group: list[Build]) -> tuple[int, int, str]:
        return min(map(tier, _latest(group) if latest_only else group)), -sum(map(_sites, group)), group[0].slug

    groups, key = defaultdict(list), _GROUPED_BY[query.group_by]
    for build in running_builds(ctx, query.type):
        if build.hash and (latest_only or build.hash not in by_auditor):
            groups[key(build)].append(build)
    return list(_entries(ctx, query, heapq.nsmallest(query.limit, groups.values(), key=rank), tier))


def _entries(
    ctx: Context, query: QueueQuery, groups: Sequence[list[Build]], tier: Callable[[Build], int]
) -> Iterator[QueuedBuild]:
    candidates = [_latest(group) if query.group_by == "slug-latest" else group for group in groups]
    firsts = [min(builds, key=lambda each: (tier(each), -each.sites, each.hash)) for builds in candidates]
    sources = places(ctx, Environment.environment_id.in_({each.environment_id for each in firsts}))
    for group, variants, first in zip(groups, candidates, firsts, strict=True):
        more: dict[str, Any] = {} if query.group_by == "hash" else {"hashes_count": len(variants)}
        if query.group_by == "slug-latest":
            more |= _about_latest(group, variants, sum(tier(each) == COVERED for each in variants))
        if source := sources.get(first.environment_id):
            yield QueuedBuild(
                **{name: getattr(first, name) for name in ("slug", "version", "type", "title", "hash")},
                sites=sum(map(_sites, group)),
                source_ssh=source.ssh,
                home_directory=source.home_directory,
                audit_tier=tier(first),
                **more,
            )


def _latest(builds: Sequence[Build]) -> list[Build]:
    _, latest = max((release_key(each.version) or (), each.version) for each in builds)
    return [each for each in builds if each.version == latest]


def _about_latest(builds: Sequence[Build], variants: Sequence[Build], audited: int) -> dict[str, Any]:
    return {
        "latest_version": variants[0].version,
        "sites_on_latest": sum(map(_sites, variants)),
        "versions_in_fleet": len({each.version for each in builds}),
        "code_audited": audited > 0,
        "audited_variant_count": audited,
        "unaudited_variant_count": len(variants) - audited,
        "queue_action": "covered" if audited == len(variants) else "variant_merge" if audited else "full_audit",
    }

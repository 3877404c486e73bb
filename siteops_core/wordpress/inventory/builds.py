"""Counts the builds that run on Production. A build is one exact content, known by its hash."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from sqlalchemy import ColumnElement, func, select, true
from sqlalchemy.orm import Mapped

from siteops_core.base.context import Context
from siteops_core.wordpress.components import ComponentType
from siteops_core.wordpress.inventory.models import Component, HashedFile, Install
from siteops_core.wordpress.inventory.places import IN_PRODUCTION

MUST_USE = "must-use"
NOT_RUNNING = ("inactive", "dropin")


@dataclass(slots=True)
class Build:
    type: ComponentType
    slug: str
    """For a file, its path."""
    version: str
    hash: str
    """Empty if the site's collector sent none."""
    title: str
    sites: int
    environment_id: int
    """One that has it."""


def installs_of(slug: str, kind: ComponentType | None) -> ColumnElement[bool]:
    named = select(Component.component_id).where(func.lower(Component.slug) == slug.lower()).correlate(None)
    if kind is not None:
        listed_as = ComponentType.THEME if kind is ComponentType.THEME else ComponentType.PLUGIN
        named = named.where(Component.type == listed_as)
    return Install.component_id.in_(named) & (Install.status == MUST_USE if kind is ComponentType.MU_PLUGIN else true())


def components(ctx: Context) -> dict[int, tuple[ComponentType, str, str]]:
    """The type, slug and title of each, by id."""
    rows = ctx.db.connection().execute(select(Component.component_id, Component.type, Component.slug, Component.title))
    return {component_id: (kind, slug, title) for component_id, kind, slug, title in rows.all()}


def running_builds(ctx: Context, kind: ComponentType | None = None, slug: str | None = None) -> list[Build]:
    """Of active and must-use components, and of hashed files."""
    builds = [] if kind is ComponentType.FILE else _of_components(ctx, installs_of(slug, kind) if slug else true())
    if kind in (None, ComponentType.FILE):
        builds += _of_files(ctx, HashedFile.path == slug if slug else true())
    return [build for build in builds if build.type is kind] if kind else builds


def _of_components(ctx: Context, chosen: ColumnElement[bool]) -> list[Build]:
    group = (Install.component_id, Install.version, Install.hash, Install.status)
    counted = select(*group, func.count(), func.min(Install.environment_id)).where(chosen, _in_production(ctx))
    rows = ctx.db.connection().execute(counted.where(Install.status.not_in(NOT_RUNNING)).group_by(*group)).all()
    known = components(ctx)
    builds: dict[tuple[ComponentType, str, str, str], Build] = {}
    for component_id, version, digest, status, sites, environment_id in rows:
        kind, slug, title = known[component_id]
        key = (ComponentType.MU_PLUGIN if status == MUST_USE else kind, slug, version, digest)
        if key in builds:
            builds[key].sites += sites
        else:
            builds[key] = Build(*key, title, sites, environment_id)
    return list(builds.values())


def _of_files(ctx: Context, chosen: ColumnElement[bool]) -> Iterator[Build]:
    counted = select(HashedFile.path, HashedFile.hash, func.count(), func.min(HashedFile.environment_id))
    counted = counted.where(chosen, _in_production(ctx, HashedFile.environment_id))
    for path, digest, sites, environment_id in ctx.db.execute(counted.group_by(HashedFile.hash, HashedFile.path)):
        yield Build(ComponentType.FILE, path, "", digest, path, sites, environment_id)


def _in_production(ctx: Context, environment_id: Mapped[int] = Install.environment_id) -> ColumnElement[bool]:
    """SQLite reads a byte of a mask far faster than it searches a subquery, and keeps to the index of the groups."""
    if not ctx.installation.database.is_sqlite:
        return environment_id.in_(IN_PRODUCTION)
    ids = ctx.db.connection().scalars(IN_PRODUCTION).all()
    mask = bytearray(max(ids, default=0))
    for each in ids:
        mask[each - 1] = 1
    return func.substr(bytes(mask), environment_id, 1) == b"\x01"


def install_counts(ctx: Context) -> Counter[tuple[ComponentType, str]]:
    """On Production, inactive ones included."""
    counted = select(Install.component_id, func.count()).where(_in_production(ctx)).group_by(Install.component_id)
    rows, known = ctx.db.connection().execute(counted).all(), components(ctx)
    counts: Counter[tuple[ComponentType, str]] = Counter()
    for component_id, count in rows:
        counts[known[component_id][:2]] += count
    return counts

"""Stores and reads the plugins and themes of an environment."""

from collections import defaultdict
from collections.abc import Sequence
from operator import itemgetter

from sqlalchemy import bindparam, delete, insert, select

from siteops_core.base.context import Context
from siteops_core.base.database import plain_rows, upsert
from siteops_core.sites.models import Environment, Site
from siteops_core.sites.showing import Fields, component_fields
from siteops_core.wordpress.components import ComponentType
from siteops_core.wordpress.inventory.models import Component, Install
from siteops_core.wordpress.inventory.schemas import ComponentData

_FACTS = (Component.slug, Component.title, Install.status, Install.version, Install.hash, Install.file)
_OF_ENVIRONMENT = (
    select(Component.type, Install.install_id, Install.component_id, *_FACTS)
    .join_from(Install, Component)
    .where(Install.environment_id == bindparam("id"))
)
_OF_SITE = (
    select(Install.environment_id, Component.type, *_FACTS)
    .join_from(Install, Component)
    .join(Environment)
    .where(Environment.site_id == bindparam("id"))
)
_INSERT, _DELETE = insert(Install), delete(Install).where(Install.install_id == bindparam("id"))
_KNOWN = select(Component.slug, Component.title, Component.component_id).where(
    Component.slug.in_(bindparam("slugs", expanding=True)), Component.type == bindparam("type")
)


def replace_installs(ctx: Context, environment_id: int, lists: dict[ComponentType, Sequence[ComponentData]]) -> None:
    """Only what differs is written, which on most days is nothing."""
    db = ctx.db.connection()
    rows = plain_rows(db.execute(_OF_ENVIRONMENT, {"id": environment_id})) if lists else []
    for kind, components in lists.items():
        plural = kind.plural
        own = [row for row in rows if row[0] == plural]
        stored = {row[3:]: row[1] for row in own}
        wanted = {(each.name, each.title, each.status, each.version, each.hash, each.file): each for each in components}
        if gone := stored.keys() - wanted:
            db.execute(_DELETE, [{"id": stored[key]} for key in gone])
        if new := [each for key, each in wanted.items() if key not in stored]:
            ids = {(slug, title): component_id for _, _, component_id, slug, title, *_ in own}
            if others := {(each.name, each.title) for each in new} - ids.keys():
                ids |= _component_ids(ctx, kind, others)
            db.execute(_INSERT, [_row(each, environment_id, ids[each.name, each.title]) for each in new])


def _row(install: ComponentData, environment_id: int, component_id: int) -> dict[str, object]:
    own = install.model_dump(include={"status", "version", "hash", "file"})
    return own | {"environment_id": environment_id, "component_id": component_id}


def _component_ids(ctx: Context, kind: ComponentType, names: set[tuple[str, str]]) -> dict[tuple[str, str], int]:
    def known() -> dict[tuple[str, str], int]:
        rows = ctx.db.connection().execute(_KNOWN, {"slugs": [slug for slug, _ in names], "type": kind})
        return {(slug, title): component_id for slug, title, component_id in rows}

    ids = known()
    if missing := [{"type": kind, "slug": slug, "title": title} for slug, title in sorted(names - ids.keys())]:
        ctx.db.connection().execute(upsert(ctx.db, Component).on_conflict_do_nothing(), missing)
        return known()
    return ids


@component_fields.answer
def show_components(ctx: Context, site: Site) -> Fields:
    fields: defaultdict[int, defaultdict[str, list[object]]] = defaultdict(lambda: defaultdict(list))
    rows = plain_rows(ctx.db.connection().execute(_OF_SITE, {"id": site.site_id}))
    for environment_id, plural, slug, title, status, version, digest, file in sorted(rows, key=itemgetter(2)):
        shown = {"name": slug, "title": title, "status": status, "version": version}
        if digest:
            shown["hash"] = digest
        if file:
            shown["file"] = file
        fields[environment_id][plural].append(shown)
    return fields

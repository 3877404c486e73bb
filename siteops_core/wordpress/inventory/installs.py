"""Stores and reads the plugins and themes of an environment."""

from collections.abc import Sequence

from sqlalchemy import bindparam, delete, insert, select

from siteops_core.base.context import Context
from siteops_core.base.database import upsert
from siteops_core.sites.models import Site
from siteops_core.sites.showing import Fields, component_fields
from siteops_core.wordpress.components import ComponentType
from siteops_core.wordpress.inventory.models import Component, Install
from siteops_core.wordpress.inventory.schemas import ComponentData

_INSTALLED = (
    select(Install.environment_id, Component.type, Install.install_id)
    .add_columns(Component.slug, Component.title, Install.status, Install.version, Install.hash, Install.file)
    .join(Component)
    .where(Install.environment_id.in_(bindparam("ids", expanding=True)))
)
_KNOWN = select(Component.slug, Component.title, Component.component_id).where(
    Component.slug.in_(bindparam("slugs", expanding=True)), Component.type == bindparam("type")
)


def replace_installs(ctx: Context, environment_id: int, lists: dict[ComponentType, Sequence[ComponentData]]) -> None:
    """Only what differs is written, which on most days is nothing."""
    db = ctx.db.connection()
    rows = db.execute(_INSTALLED, {"ids": [environment_id]}).all() if lists else ()
    for kind, components in lists.items():
        stored = {tuple(row[3:]): row.install_id for row in rows if row.type is kind}
        wanted = {(each.name, each.title, each.status, each.version, each.hash, each.file): each for each in components}
        if gone := [stored[key] for key in stored.keys() - wanted]:
            db.execute(delete(Install).where(Install.install_id.in_(gone)))
        if new := [each for key, each in wanted.items() if key not in stored]:
            ids = _component_ids(ctx, kind, {(each.name, each.title) for each in new})
            shared = {"environment_id": environment_id}
            own = {"status", "version", "hash", "file"}
            db.execute(
                insert(Install),
                [
                    {**shared, "component_id": ids[each.name, each.title], **each.model_dump(include=own)}
                    for each in new
                ],
            )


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
def show_components(ctx: Context, site: Site, ids: list[int]) -> Fields:
    fields: dict[int, dict[str, list[object]]] = {each: {"plugins": [], "themes": []} for each in ids}
    rows = ctx.db.connection().execute(_INSTALLED, {"ids": ids}).all()
    for environment_id, kind, _, slug, title, status, version, digest, file in sorted(rows, key=lambda row: row[3]):
        shown = {"name": slug, "title": title, "status": status, "version": version}
        shown |= {name: value for name, value in (("hash", digest), ("file", file)) if value}
        fields[environment_id][kind.plural].append(shown)
    return fields

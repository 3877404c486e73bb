"""What there is to filter by, among the sites that the caller reaches."""

from functools import lru_cache

from sqlalchemy import Select, func, select
from sqlalchemy.orm import InstrumentedAttribute

from siteops_core.base.caller import Caller
from siteops_core.base.context import Context
from siteops_core.base.database import plain_rows
from siteops_core.base.errors import Invalid
from siteops_core.sites.access import on_reachable_site, reachable
from siteops_core.sites.models import Environment, Site
from siteops_core.wordpress.components import ComponentType
from siteops_core.wordpress.inventory.models import Component, Install
from siteops_core.wordpress.inventory.schemas import Facet, FilterOption
from siteops_core.wordpress.versions import version_key


def filter_options(ctx: Context) -> list[FilterOption]:
    titles: dict[str, dict[str, str]] = {ComponentType.THEME.plural: {}, ComponentType.PLUGIN.plural: {}}
    in_use = _components_of(ctx.caller, is_sqlite=ctx.installation.database.is_sqlite)
    for plural, slug, title in plain_rows(ctx.db.connection().execute(in_use)):
        titles[plural][slug] = titles[plural].get(slug) or title
    options: list[FilterOption] = []
    for plural, by_slug in titles.items():
        heading = plural.capitalize()
        options.append({"name": heading, "title": heading, "search": heading, "type": "subheader"})
        options += [
            {"name": slug, "title": title or slug, "search": f"{title or slug} ({slug})", "type": plural}
            for slug, title in sorted(by_slug.items())
        ]
    return options


@lru_cache(maxsize=64)
def _components_of(caller: Caller, *, is_sqlite: bool) -> Select[ComponentType, str, str]:
    """In a whole fleet one install of each component is quickly found. A customer's few are quicker to list."""
    components = select(Component.type, Component.slug, Component.title).order_by(Component.component_id)
    installs = select(Install.component_id).join(Environment)
    # Without the join, PostgreSQL takes five times as long.
    installs = installs.where(on_reachable_site(caller)) if is_sqlite else installs.join(Site).where(reachable(caller))
    if caller.has_all_sites:
        # PostgreSQL would turn EXISTS into a join of all installs.
        first = installs.where(Install.component_id == Component.component_id).limit(1)
        return components.where(first.scalar_subquery().is_not(None))
    return components.where(Component.component_id.in_(installs))


def facets(ctx: Context, names: str, column: InstrumentedAttribute[str]) -> dict[str, list[Facet]]:
    """For each of the comma-joined slugs, the values of the column, with the number of environments that have each."""
    found: dict[str, list[Facet]] = {slug.strip(): [] for slug in names.split(",") if slug.strip()}
    if len(found) > 200:
        raise Invalid("name", "must hold at most 200 slugs")
    rows = ctx.db.execute(
        select(column, Component.slug, Component.type, func.count(Install.environment_id.distinct()))
        .join_from(Component, Install)
        .join(Environment)
        .join(Site)
        .where(Component.slug.in_(found), reachable(ctx.caller))
        .group_by(column, Component.slug, Component.type)
        .order_by(column, Component.type)
    ).all()
    for name, slug, kind, count in (
        sorted(rows, key=lambda row: version_key(row[0])) if column is Install.version else rows
    ):
        found[slug].append(Facet(name=name, slug=slug, type=kind, count=count))
    return found

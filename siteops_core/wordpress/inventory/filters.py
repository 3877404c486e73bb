"""Which environments run a given plugin, theme, version or status. Every name matches literally."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from sqlalchemy import ColumnElement, Select, and_, func, or_, select

from siteops_core.base.context import Context
from siteops_core.base.database import plain_rows
from siteops_core.base.errors import Invalid
from siteops_core.base.web.replies import JsonText
from siteops_core.sites.access import on_reachable_site, reachable
from siteops_core.sites.models import PRODUCTION, Environment, Site
from siteops_core.sites.selector import (
    Selector,
    SiteSelector,
    WantedComponent,
    component_conditions,
    says_anything,
    site_conditions,
    target_conditions,
    version_conditions,
)
from siteops_core.wordpress.components import LISTED, ComponentType
from siteops_core.wordpress.inventory.models import Component, Install
from siteops_core.wordpress.inventory.schemas import ChosenFacet, SiteFilter

JOINS = {"and": and_, "or": or_}
_IDS = select(Environment.site_id, Environment.environment_id).order_by(Environment.environment_id)


def having(slug: str, kind: ComponentType | None, *conditions: ColumnElement[bool]) -> ColumnElement[bool]:
    """The SQL condition on `Environment` that it has this component, with an install that meets `conditions`."""
    return Environment.environment_id.in_(_holders(slug, kind, *conditions))


def _holders(slug: str, kind: ComponentType | None, *conditions: ColumnElement[bool]) -> Select[int]:
    return _installs_of(slug, kind).where(*conditions) if conditions else _installs_of(slug, kind)


@lru_cache(maxsize=256)
def _installs_of(slug: str, kind: ComponentType | None) -> Select[int]:
    components = select(Component.component_id).where(
        Component.slug == slug, *([Component.type == kind] if kind else [])
    )
    return select(Install.environment_id).where(Install.component_id.in_(components))


@component_conditions.answer
def having_all(ctx: Context, selector: Selector) -> list[ColumnElement[bool]]:
    # Given a list of sites and one of environments, SQLite would look every pair up in an index. The sum has none.
    unindexed = Environment.environment_id + 0
    return [
        unindexed.in_(_holders_of(each, kind))
        for name, kind in LISTED.items()
        for each in getattr(selector, name) or ()
    ]


def _holders_of(wanted: WantedComponent, kind: ComponentType) -> Select[int]:
    conditions = [Install.version == wanted.version] if wanted.version else []
    if status := (wanted.status or "").lower():
        conditions.append(Install.status.in_([status, f"{status}-network"]))
    return _holders(wanted.name, kind, *conditions)


def matching_environments(ctx: Context, wanted: SiteFilter) -> JsonText:
    """As `Matches`."""
    is_about_sites = says_anything(wanted, SiteSelector)
    if is_about_sites or wanted.select or wanted.backup_mode or not ctx.caller.has_all_sites:
        query = _IDS.join(Site).where(reachable(ctx.caller))
    else:
        query = _IDS.where(on_reachable_site(ctx.caller))
    if joined := list(_component_conditions(wanted)):
        query = query.where(JOINS[wanted.logic](*joined))
    query = query.where(*version_conditions(wanted.core, wanted.php))
    if is_about_sites:
        query = query.where(*site_conditions(wanted))
    if wanted.select:
        query = query.where(*target_conditions(ctx, wanted.select))
    if wanted.backup_mode:
        query = query.where(Site.details["backup_settings"]["mode"].as_string() == wanted.backup_mode)
    rows = plain_rows(ctx.db.connection().execute(query))
    return JsonText([b'{"results":[%b]}' % b",".join([b'{"site_id":%d,"environment_id":%d}' % row for row in rows])])


def _component_conditions(wanted: SiteFilter) -> Iterator[ColumnElement[bool]]:
    groups = (
        (Install.version, wanted.versions, wanted.version_logic, wanted.version_mode),
        (Install.status, wanted.statuses, wanted.status_logic, wanted.status_mode),
    )
    implied: set[tuple[str, ComponentType | None]] = set()
    for column, facets, logic, mode in groups:
        if mode == "include":
            conditions = [having(each.slug, each.type, column == each.name) for each in facets]
        else:
            conditions = [having(*component, column.not_in(names)) for component, names in _grouped(facets).items()]
        if conditions:
            yield JOINS[logic](*conditions)
        if wanted.logic == "and" and (logic == "and" or len(_grouped(facets)) == 1):
            implied.update(_grouped(facets))
    for name, kind in LISTED.items():
        yield from (
            Environment.environment_id.in_(_holders_of(each, kind))
            for each in getattr(wanted, name)
            if (each.name, kind) not in implied or each.version or each.status
        )


def _grouped(facets: Sequence[ChosenFacet]) -> dict[tuple[str, ComponentType | None], list[str]]:
    names: dict[tuple[str, ComponentType | None], list[str]] = {}
    for facet in facets:
        names.setdefault((facet.slug, facet.type), []).append(facet.name)
    return names


def matching_slugs(ctx: Context, name: str, versions: str, statuses: str) -> list[str]:
    """The path form: `slug+type`, and lists of `value+slug+type`. Any version and every status, on Production."""
    conditions = [having(slug, kind) for slug, kind in _path_items("name", name, 2)]
    conditions += [
        having(slug, kind, Install.status == value) for value, slug, kind in _path_items("statuses", statuses, 3)
    ]
    if chosen := _path_items("versions", versions, 3):
        conditions.append(or_(*(having(slug, kind, Install.version == value) for value, slug, kind in chosen)))
    query = select(Site.site).join(Environment).where(reachable(ctx.caller), Environment.environment == PRODUCTION)
    return list(ctx.db.scalars(query.where(*conditions).order_by(func.lower(Site.name))))


def _path_items(field: str, text: str, size: int) -> list[tuple[Any, ...]]:
    items: list[tuple[Any, ...]] = []
    for item in filter(None, text.split(",")):
        *values, kind = item.rsplit("+", size - 1)
        if len(values) != size - 1 or kind not in LISTED or len(items) == 200:
            shape = "slug+type" if size == 2 else "value+slug+type"
            raise Invalid(field, f"must be at most 200 of {shape}, joined by commas; the type is plugins or themes")
        items.append((*values, LISTED[kind]))
    return items

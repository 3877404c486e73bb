"""The lists that cover the whole fleet."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain
from operator import itemgetter

from sqlalchemy import BindParameter, Select, Text, bindparam, cast, select

from siteops_core.base.caller import Caller
from siteops_core.base.context import Context
from siteops_core.base.database import plain_rows
from siteops_core.base.paging import on_page
from siteops_core.base.sql_json import Expression, JsonFlag, JsonList, JsonTime, Nested, json_member, json_object
from siteops_core.base.web.replies import JsonItems
from siteops_core.sites.access import reachable
from siteops_core.sites.models import PRODUCTION, Environment, Site
from siteops_core.sites.rendered import BY_NAME, IS_OUTDATED, parts, stamps
from siteops_core.sites.replies import EnvironmentListing
from siteops_core.sites.selector import Selector, conditions_of, says_anything

_SITE_IDS: BindParameter[int] = bindparam("site_ids", expanding=True)


def site_listings(ctx: Context, selector: Selector | None = None) -> JsonItems:
    """Each is a `SiteListing`. With a selector, of the sites that have an environment which it selects."""
    sites = _sites_of(ctx.caller)
    if selector and says_anything(selector):
        chosen = select(Environment.site_id).join(Site).where(*conditions_of(ctx, selector))
        sites = sites.where(Site.site_id.in_(chosen.correlate(None)))
    return JsonItems(parts(ctx, _render_listings, on_page(ctx, sites)))


@lru_cache(maxsize=64)
def _sites_of(caller: Caller, *, with_flags: bool = True) -> Select[int, int]:
    return stamps(reachable(caller), with_flags=with_flags).order_by(*BY_NAME)


def _render_listings(ctx: Context, site_ids: Sequence[int]) -> dict[int, str]:
    return dict(plain_rows(ctx.db.connection().execute(_listings(), {"site_ids": site_ids})))


@cache
def _listings() -> Select[int, str]:
    listing = json_object(
        site_id=Site.site_id,
        account_id=Site.account_id,
        customer_id=Site.customer_id,
        name=Site.name,
        site=Site.site,
        provider=Site.provider,
        provider_id=Site.provider_id,
        provider_site_id=Site.provider_site_id,
        key=Site.key_id,
        core=Environment.core,
        home_url=Environment.home_url,
        username=Environment.username,
        subsites=Environment.subsite_count,
        storage=Environment.storage,
        visits=Environment.visits,
        removed=JsonFlag(Site.details["removed"].as_boolean()),
        labels=json_member(Site.details, "labels", "[]"),
        console_errors=json_member(Site.details, "console_errors", '""'),
        connection_errors=json_member(Site.details, "connection_errors", '""'),
        outdated=JsonFlag(IS_OUTDATED),
        updated_at=JsonTime(Site.updated_at),
        environments=_environments_of_site(),
    )
    with_production = select(Site.site_id, cast(listing, Text)).join(Environment)
    return with_production.where(Environment.environment == PRODUCTION, Site.site_id.in_(_SITE_IDS))


def _environments_of_site() -> Expression:
    as_stored = [name for name in EnvironmentListing.__annotations__ if hasattr(Environment, name) and name != "port"]
    columns = (getattr(Environment, name) for name in (*as_stored, "subsite_count", "port", "sync_error"))
    own = select(*columns).where(Environment.site_id == Site.site_id).correlate(Site)
    each = own.order_by(Environment.environment != PRODUCTION, Environment.environment_id).subquery().c
    listing = json_object(
        **{name: each[name] for name in as_stored},
        subsites=each.subsite_count,
        port=cast(each.port, Text),
        screenshot=JsonFlag(each.screenshot_base != ""),
        stale=JsonFlag(each.sync_error != ""),
    )
    return Nested(select(JsonList(listing)).scalar_subquery())


def targets(ctx: Context, but: int | None = None) -> JsonItems:
    """Each is a `Target`."""
    if but or ctx.page:
        chosen = _targets().where(reachable(ctx.caller), Environment.environment_id != (but or 0))
        return in_order(ctx, chosen, Environment.environment_id)
    return JsonItems(chain.from_iterable(parts(ctx, _render_targets, _sites_of(ctx.caller, with_flags=False))))


def _render_targets(ctx: Context, site_ids: Sequence[int]) -> dict[int, list[str]]:
    chosen = _targets().where(Site.site_id.in_(site_ids)).order_by(Environment.environment_id)
    rendered = defaultdict(list)
    for site_id, text in plain_rows(ctx.db.connection().execute(chosen)):
        rendered[site_id].append(text)
    return rendered


@cache
def _targets() -> Select[int, str]:
    target = json_object(
        site_id=Site.site_id,
        name=Site.name,
        environment=Environment.environment,
        environment_id=Environment.environment_id,
        home_url=Environment.home_url,
    )
    return select(Site.site_id, cast(target, Text)).join(Environment)


def in_order(ctx: Context, items: Select[int, str], then_by: Expression) -> JsonItems:
    """The second column of a query that joins `Site`, by the sites' names."""
    rows = plain_rows(ctx.db.connection().execute(on_page(ctx, items.order_by(*BY_NAME, then_by))))
    return JsonItems(map(itemgetter(1), rows))

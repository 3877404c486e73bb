"""The lists that cover the whole fleet. They are sorted here: quicker than in SQLite, and alike under any collation."""

from datetime import datetime, timedelta
from functools import cache, lru_cache
from operator import itemgetter

from sqlalchemy import ColumnElement, CursorResult, Select, Text, bindparam, cast, select

from siteops_core.base.caller import Caller
from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.database import plain_rows
from siteops_core.base.sql_json import Expression, JsonFlag, JsonList, JsonTime, Nested, json_member, json_object
from siteops_core.base.web.replies import JsonItems
from siteops_core.sites.access import reachable
from siteops_core.sites.models import PRODUCTION, Environment, Site
from siteops_core.sites.replies import EnvironmentListing
from siteops_core.sites.selector import Selector, conditions_of, says_anything

OUTDATED_AFTER = timedelta(hours=48)


def outdated_before() -> datetime:
    return now() - OUTDATED_AFTER


def site_listings(ctx: Context, selector: Selector | None = None) -> JsonItems:
    """Each is a `SiteListing`. With a selector, of the sites that have an environment which it selects."""
    listings = _listings_for(ctx.caller)
    if selector and says_anything(selector):
        chosen = select(Environment.site_id).join(Site).where(*conditions_of(ctx, selector))
        listings = listings.where(Site.site_id.in_(chosen.correlate(None)))
    return by_name(ctx.db.connection().execute(listings, {"outdated_before": outdated_before()}))


@lru_cache(maxsize=64)
def _listings_for(caller: Caller) -> Select[str, str]:
    return _all_listings().where(reachable(caller))


@cache
def _all_listings() -> Select[str, str]:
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
        outdated=JsonFlag(Site.updated_at < bindparam("outdated_before")),
        updated_at=JsonTime(Site.updated_at),
        environments=_environments_of_site(),
    )
    with_production = select(Site.name, cast(listing, Text)).join(Environment)
    return with_production.where(Environment.environment == PRODUCTION).order_by(Site.site_id)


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


def targets(ctx: Context, *conditions: ColumnElement[bool]) -> JsonItems:
    """Each is a `Target`."""
    return by_name(ctx.db.connection().execute(_all_targets().where(reachable(ctx.caller), *conditions)))


@cache
def _all_targets() -> Select[str, str]:
    target = json_object(
        site_id=Site.site_id,
        name=Site.name,
        environment=Environment.environment,
        environment_id=Environment.environment_id,
        home_url=Environment.home_url,
    )
    return select(Site.name, cast(target, Text)).join(Environment).order_by(Environment.environment_id)


def by_name(names_and_items: CursorResult[str, str]) -> JsonItems:
    rows = plain_rows(names_and_items)
    rows.sort(key=lambda row: row[0].lower())
    return JsonItems(map(itemgetter(1), rows))

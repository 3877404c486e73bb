"""The lists that cover the whole fleet. They read plain rows, since objects would take most of their time."""

from collections import defaultdict
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Select, func, select

from siteops_core.base.clock import as_text, now
from siteops_core.base.context import Context
from siteops_core.sites.access import reachable
from siteops_core.sites.models import PRODUCTION, Environment, Site
from siteops_core.sites.replies import EnvironmentListing, SiteListing, Target

OUTDATED_AFTER = timedelta(hours=48)

_SITES = select(
    *(Site.site_id, Site.account_id, Site.customer_id, Site.name, Site.site, Site.provider, Site.provider_id),
    *(Site.provider_site_id, Site.key_id, Site.details, Site.updated_at),
).order_by(func.lower(Site.name), Site.site_id)

_ENVIRONMENTS: Select[*tuple[Any, ...]] = select(
    *(Environment.site_id, Environment.environment_id, Environment.environment, Environment.home_url),
    *(Environment.core, Environment.php_version, Environment.subsite_count, Environment.storage, Environment.visits),
    *(Environment.username, Environment.address, Environment.port, Environment.screenshot_base),
    *(Environment.restic_cache, Environment.sync_error),
)


def outdated_before() -> datetime:
    return now() - OUTDATED_AFTER


def site_listings(ctx: Context) -> list[SiteListing]:
    in_reach = reachable(ctx.caller)
    rows = ctx.db.connection().execute(_SITES.where(in_reach)).all()
    environments = _environment_listings(ctx, in_reach)
    limit = outdated_before()
    return [
        {
            "site_id": site_id,
            "account_id": payer,
            "customer_id": customer,
            "name": name,
            "site": slug,
            "provider": provider,
            "provider_id": provider_id,
            "provider_site_id": remote_id,
            "key": key_id,
            "core": own[0]["core"],
            "home_url": own[0]["home_url"],
            "username": own[0]["username"],
            "subsites": own[0]["subsites"],
            "storage": own[0]["storage"],
            "visits": own[0]["visits"],
            "removed": details.get("removed", False),
            "labels": details.get("labels", []),
            "console_errors": details.get("console_errors", ""),
            "connection_errors": details.get("connection_errors", ""),
            "outdated": updated_at < limit,
            "updated_at": as_text(updated_at),
            "environments": own,
        }
        for site_id, payer, customer, name, slug, provider, provider_id, remote_id, key_id, details, updated_at in rows
        if (own := environments.get(site_id))
    ]


def _environment_listings(ctx: Context, in_reach: ColumnElement[bool]) -> dict[int, list[EnvironmentListing]]:
    """By site, with Production first."""
    rows = ctx.db.connection().execute(_ENVIRONMENTS.join(Site).where(in_reach)).all()
    by_site: defaultdict[int, list[EnvironmentListing]] = defaultdict(list)
    for site_id, own_id, name, url, core, php, subsites, storage, visits, user, host, port, shot, cache, error in rows:
        listing: EnvironmentListing = {
            "environment_id": own_id,
            "environment": name,
            "home_url": url,
            "core": core,
            "php_version": php,
            "subsites": subsites,
            "storage": storage,
            "visits": visits,
            "username": user,
            "address": host,
            "port": str(port),
            "screenshot": shot != "",
            "screenshot_base": shot,
            "restic_cache": cache,
            "stale": error != "",
        }
        if name == PRODUCTION:
            by_site[site_id].insert(0, listing)
        else:
            by_site[site_id].append(listing)
    return by_site


def targets(ctx: Context, *conditions: ColumnElement[bool]) -> list[Target]:
    rows = ctx.db.connection().execute(
        select(Site.site_id, Site.name, Environment.environment, Environment.environment_id, Environment.home_url)
        .join(Environment)
        .where(reachable(ctx.caller), *conditions)
        .order_by(func.lower(Site.name), Environment.environment_id)
    )
    return [
        {"site_id": site_id, "name": name, "environment": environment, "environment_id": own_id, "home_url": url}
        for site_id, name, environment, own_id, url in rows.all()
    ]

"""The daily list of plugins and themes that are outdated or unaudited somewhere on Production."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from datetime import UTC, datetime, timedelta

from sqlalchemy import delete, select

from siteops_core.base.clock import as_text, now
from siteops_core.base.context import Context
from siteops_core.base.installation import Installation
from siteops_core.base.recurring import recurring
from siteops_core.base.stored_values import store_value, stored_value
from siteops_core.security.audited_builds.fleet import audited_hashes
from siteops_core.security.update_queue.directory import Listings, listings_of
from siteops_core.security.update_queue.schemas import Item, Queue
from siteops_core.updates.models import Neglected, Offer
from siteops_core.wordpress.components import ComponentType
from siteops_core.wordpress.directory.client import Product
from siteops_core.wordpress.inventory.builds import Build, running_builds
from siteops_core.wordpress.inventory.models import Component, Install
from siteops_core.wordpress.inventory.places import IN_USE
from siteops_core.wordpress.versions import compare, version_key

STORED_AS = "update_queue"
GOOD_FOR = timedelta(hours=25)


def current_queue(ctx: Context) -> Queue:
    queue = Queue.model_validate_json(stored_value(ctx, STORED_AS) or "{}")
    if queue.generated_at and now() - datetime.fromisoformat(queue.generated_at).replace(tzinfo=UTC) > GOOD_FOR:
        return Queue(generated_at=queue.generated_at)
    return queue


@recurring("update-queue", every=timedelta(days=1))
def build_queue(installation: Installation) -> None:
    """List the plugins and themes that are outdated or unaudited."""
    fleet: defaultdict[Product, list[Build]] = defaultdict(list)
    with installation.reading() as ctx:
        children, audited, offered = _child_themes(ctx), audited_hashes(ctx), newest_offers(ctx)
        in_use = select(Component.type, Component.slug).where(Component.component_id.in_(select(Install.component_id)))
        installed = {(kind, slug) for kind, slug in ctx.db.execute(in_use) if slug not in children}
        for build in running_builds(ctx):
            if build.type is ComponentType.PLUGIN or (build.type is ComponentType.THEME and build.slug not in children):
                fleet[build.type, build.slug].append(build)
    listings = listings_of(installation, {*fleet, *installed})
    every = (
        _item(builds, listings.latest.get(product, ""), offered.get(product, ""), audited)
        for product, builds in fleet.items()
    )
    items = [each for each in every if each["needs_update"] or each["unaudited"]]
    queue = Queue(
        generated_at=as_text(now()),
        not_built=False,
        directory_error=listings.error,
        count=len(items),
        needs_update=sum(each["needs_update"] for each in items),
        items=sorted(items, key=lambda each: (not each["needs_update"], -each["sites"], each["slug"])),
    )
    with installation.writing() as ctx:
        store_value(ctx, STORED_AS, queue.model_dump_json())
        _note_neglect(ctx, listings)


def newest_offers(ctx: Context) -> dict[Product, str]:
    """What the sites' own updaters offer, which is all that is known of a paid plugin."""
    offers = select(Offer.type, Offer.slug, Offer.version).where(Offer.environment_id.in_(IN_USE)).distinct()
    in_order = sorted(ctx.db.execute(offers), key=lambda row: version_key(row.version))
    return {(kind, slug): version for kind, slug, version in in_order}


def _note_neglect(ctx: Context, listings: Listings) -> None:
    """What the directory did not answer about stays as it was last known."""
    known = {(each.type, each.slug): each.state for each in ctx.db.scalars(select(Neglected))} | listings.neglect
    ctx.db.execute(delete(Neglected))
    ctx.db.add_all(Neglected(type=kind, slug=slug, state=state) for (kind, slug), state in known.items() if state)


def _child_themes(ctx: Context) -> set[str]:
    """The active theme is a child where another has the status `parent`."""
    with_parent = select(Install.environment_id).where(Install.status == "parent").correlate(None)
    themes = select(Component.slug).join(Install).where(Component.type == ComponentType.THEME).distinct()
    return set(ctx.db.scalars(themes.where(Install.status == "active", Install.environment_id.in_(with_parent))))


def _item(builds: Sequence[Build], latest: str, offered: str, audited: Collection[str]) -> Item:
    sites: Counter[str] = Counter()
    for build in builds:
        sites[build.version] += build.sites
    # One site alone may be trying a beta out, or lying.
    proven = max((version for version, count in sites.items() if count >= 2), key=version_key, default="")
    update_to = latest or max(offered, proven, key=version_key)
    is_in_fleet = bool(update_to) and update_to in sites
    steer_to = update_to if is_in_fleet else proven
    newest = update_to or max(sites, key=version_key)
    return Item(
        slug=builds[0].slug,
        type=builds[0].type,
        title=max(builds, key=lambda each: each.sites).title,
        installed=max(sites, key=lambda version: (sites[version], version_key(version))),
        wporg_latest=latest,
        update_to=update_to,
        update_source="wp.org" if latest else "offer" if update_to != proven else "drift" if proven else "",
        steer_to=steer_to,
        sites=sites.total(),
        sites_on_target=sites[update_to] if update_to else 0,
        versions_in_fleet=len(sites),
        needs_update=any(compare(version, update_to) < 0 for version in sites),
        fleet_has_target=is_in_fleet,
        steer_reaches=bool(steer_to) and steer_to == update_to,
        latest_audited=any(each.hash in audited for each in builds if each.version == newest),
        unaudited=any(each.hash not in audited for each in builds),
        missing_hashes=any(not each.hash for each in builds),
    )

"""Bought plugins and themes, kept per provider row."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import timedelta
from typing import get_args

from sqlalchemy import select

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.database import upsert
from siteops_core.base.errors import NotFound, Problem
from siteops_core.base.installation import Installation
from siteops_core.base.recurring import recurring
from siteops_core.providers.access import owned
from siteops_core.providers.drivers import driver_of
from siteops_core.providers.models import Provider
from siteops_core.providers.registry import Registry
from siteops_core.sdk import ItemType, ProviderError, Purchase, Shop, VendorUnavailable
from siteops_core.wordpress.directory.models import PurchaseList


def purchases(ctx: Context, slug: str, item_type: ItemType, *, refresh: bool) -> list[Purchase]:
    found = {each.id: each for row in _rows(ctx, slug) for each in _of_row(ctx, row, item_type, refresh=refresh)}
    return sorted(found.values(), key=lambda each: each.name.lower())


def download_url(ctx: Context, slug: str, item_type: ItemType, item_id: str) -> str:
    for row in _rows(ctx, slug):
        if any(each.id == item_id for each in _of_row(ctx, row, item_type, refresh=False)):
            return driver_of(ctx, row, Shop).download_url(item_type, item_id)
    raise NotFound(
        f"None of your {slug} providers lists the {item_type} {item_id[:50]}. Refresh the list if it is new."
    )


@recurring("refresh-purchases", every=timedelta(days=1))
def refresh_purchases(installation: Installation) -> None:
    """Read each marketplace connection's purchases anew."""
    failures = []
    with installation.calling_out() as ctx:
        for row in [row for shop in installation.part(Registry).of_kind(Shop) for row in _rows(ctx, shop.slug)]:
            try:
                for item_type in get_args(ItemType):
                    _of_row(ctx, row, item_type, refresh=True)
            except (ProviderError, Problem) as error:
                failures.append(f"provider {row.provider_id}: {error}")
    if failures:
        raise ProviderError("; ".join(failures))


def _rows(ctx: Context, slug: str) -> Sequence[Provider]:
    """A licence is its buyer's, so not even a shared row's purchases are for everyone."""
    rows = select(Provider).filter_by(provider=ctx.installation.part(Registry).driver_class(slug, Shop).slug)
    return ctx.db.scalars(rows.where(owned(ctx.caller)).order_by(Provider.provider_id)).all()


def _of_row(ctx: Context, row: Provider, item_type: ItemType, *, refresh: bool) -> Sequence[Purchase]:
    key = {"provider_id": row.provider_id, "item_type": item_type}
    kept = ctx.db.scalar(select(PurchaseList.items).filter_by(**key).where(PurchaseList.refreshed_at >= row.updated_at))
    if kept is not None and not refresh:
        return [Purchase(**each) for each in kept]
    asked_at = now()
    listed = driver_of(ctx, row, Shop).purchases(item_type)
    if kept and not listed:
        message = f"It now lists no {item_type}s, so the last list is kept. If that is right, save the provider again."
        raise VendorUnavailable(message, provider=row.provider)
    fields = {"items": [asdict(each) for each in listed], "refreshed_at": asked_at}
    ctx.locked(row)
    ctx.db.execute(
        upsert(ctx.db, PurchaseList).values(key | fields).on_conflict_do_update(index_elements=key, set_=fields)
    )
    return listed

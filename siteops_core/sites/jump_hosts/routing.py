from collections.abc import Collection
from typing import Literal

from sqlalchemy import delete, select

from siteops_core.base.context import Context
from siteops_core.base.errors import Invalid
from siteops_core.sites.jump_hosts.models import JumpHost, JumpRoute
from siteops_core.sites.models import Environment


def jump_host_of(ctx: Context, environment: Environment) -> JumpHost | None:
    """Its own, or else that of the account which owns the site, or else that of the one which pays."""
    site = environment.site
    own = JumpRoute.environment_id == environment.environment_id
    fitting = own | JumpRoute.account_id.in_([site.customer_id or 0, site.account_id])
    nearest = JumpRoute.environment_id.is_(None), JumpRoute.account_id == site.account_id
    return ctx.db.scalar(select(JumpHost).join(JumpRoute).where(fitting).order_by(*nearest).limit(1))


def known_jump_host(ctx: Context, field: str, jump_host_id: int) -> JumpHost:
    if found := ctx.db.get(JumpHost, jump_host_id):
        return found
    raise Invalid(field, f"there is no jump host {jump_host_id}")


def route(
    ctx: Context, host: JumpHost | None, by: Literal["environment_id", "account_id"], ids: Collection[int]
) -> None:
    """These take this jump host in place of any other, or with None, none of their own."""
    ctx.db.execute(delete(JumpRoute).where(getattr(JumpRoute, by).in_(ids)))
    if host:
        ctx.db.add_all(JumpRoute(jump_host_id=host.jump_host_id, **{by: each}) for each in sorted(set(ids)))

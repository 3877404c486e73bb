"""Holds: versions that no update installs, on the whole fleet or on one account's sites, until they are released."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, select

from siteops_core.base.caller import Caller, Right
from siteops_core.base.context import Context
from siteops_core.base.errors import Forbidden, NotFound
from siteops_core.base.web.endpoints import Lookup, finder
from siteops_core.organization.accounts.access import holds as has_right
from siteops_core.organization.accounts.models import Account
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import Subject, record
from siteops_core.sites.models import Site
from siteops_core.updates.models import Hold
from siteops_core.updates.schemas import Component


def place_hold(ctx: Context, by: Caller, component: Component, version: str, reason: str) -> list[Hold]:
    """An administrator's covers the fleet. Anyone else's covers each account whose sites they manage."""
    own = select(Account.account_id).where(has_right(by, Right.SITES, Account.account_id))
    return hold_for(ctx, [None] if by.has_all_sites else ctx.db.scalars(own).all(), component, version, reason)


def hold_for(ctx: Context, scopes: Sequence[int | None], component: Component, version: str, reason: str) -> list[Hold]:
    """For each of these accounts. None stands for the fleet."""
    placed = {hold.account_id: hold for hold in holds_on(ctx, component) if hold.version == version}
    for account_id in scopes:
        if account_id not in placed:
            hold = Hold(account_id=account_id, type=component.type, slug=component.slug, version=version, reason=reason)
            ctx.db.add(hold)
            ctx.db.flush()
            record(ctx, _subject(hold), Action.LOCKED, f"Held {component.name} {version}", reason=reason)
            placed[account_id] = hold
    return [placed[account_id] for account_id in scopes]


def release_hold(ctx: Context, hold: Hold) -> None:
    record(ctx, _subject(hold), Action.UNLOCKED, f"Released the hold on {hold.type} {hold.slug} {hold.version}")
    ctx.db.delete(hold)


def holds_on(ctx: Context, component: Component) -> Sequence[Hold]:
    return ctx.db.scalars(select(Hold).where(Hold.slug == component.slug, Hold.type == component.type)).all()


def why_held(holds: Sequence[Hold], site: Site, version: str | None) -> str | None:
    for hold in holds:
        if hold.version == version and hold.account_id in (None, site.account_id, site.customer_id):
            return f"Version {version} is on hold {hold.hold_id}."
    return None


def visible(caller: Caller) -> ColumnElement[bool]:
    return Hold.account_id.is_(None) | has_right(caller, Right.SITES, Hold.account_id)


@finder("hold_id")
def find_hold(ctx: Context, lookup: Lookup) -> Hold:
    """One that the caller may release."""
    wanted = select(Hold).where(Hold.hold_id == lookup.id, has_right(ctx.caller, Right.SITES, Hold.account_id))
    if hold := ctx.db.scalar(wanted):
        return hold
    if ctx.caller.is_admin:
        raise NotFound(f"There is no hold {lookup.id}.")
    raise Forbidden("You have no such hold. Only an administrator releases one that covers the fleet.")


def _subject(hold: Hold) -> Subject:
    needs = Right.SITES if hold.account_id else Right.ADMIN
    return Subject("update_hold", hold.hold_id, f"{hold.slug} {hold.version}", needs, hold.account_id)

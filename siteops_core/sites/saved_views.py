"""Filters of the fleet that a user keeps under a name."""

from typing import Annotated

from pydantic import Field

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import Invalid
from siteops_core.base.schemas import Done, Input, Line, Name, Reply
from siteops_core.base.web.endpoints import endpoint
from siteops_core.organization.users.identity import current_user
from siteops_core.organization.users.models import Preferences
from siteops_core.organization.users.preferences import prefer

MOST_VIEWS = 100


class ViewName(Input):
    name: Name


class ViewToSave(ViewName):
    filters: Annotated[dict[Name, Line], Field(max_length=30)]


class SavedView(Reply):
    name: str
    filters: dict[str, str]


@endpoint("GET", "/me/views", needs=Right.LOGIN)
def list_views(ctx: Context) -> list[SavedView]:
    """One's saved views of the fleet, by name."""
    views = _views(ctx)
    return [SavedView(name=name, filters=views[name]) for name in sorted(views, key=str.casefold)]


@endpoint("POST", "/me/views", needs=Right.LOGIN)
def save_view(ctx: Context, body: ViewToSave) -> Done:
    """Save a view of the fleet. It replaces one of the same name."""
    user = ctx.locked(current_user(ctx))
    if len(views := _views(ctx) | {body.name: body.filters}) > MOST_VIEWS:
        raise Invalid("name", f"You have {MOST_VIEWS} views already. Delete one first")
    prefer(ctx, user.user_id, views=views)
    return Done()


@endpoint("DELETE", "/me/views", needs=Right.LOGIN)
def delete_view(ctx: Context, body: ViewName) -> Done:
    """Delete a saved view."""
    user = ctx.locked(current_user(ctx))
    prefer(ctx, user.user_id, views={name: each for name, each in _views(ctx).items() if name != body.name})
    return Done()


def _views(ctx: Context) -> dict[str, dict[str, str]]:
    preferences = ctx.db.get(Preferences, current_user(ctx).user_id)
    return (preferences.views if preferences else None) or {}

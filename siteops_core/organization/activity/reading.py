"""Reads the activity log, within the caller's accounts and levels."""

import math
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, time
from functools import lru_cache
from typing import Any, cast
from zoneinfo import ZoneInfo

from sqlalchemy import ColumnElement, Select, bindparam, case, false, func, or_, select, true

from siteops_core.base.caller import UNLIMITED, Caller, Right
from siteops_core.base.context import Context
from siteops_core.organization.accounts.access import LEVELS_WITH, holds, reach_account
from siteops_core.organization.accounts.models import Membership
from siteops_core.organization.activity.models import Activity
from siteops_core.organization.activity.schemas import ActivityItem, ActivityPage, ActivityQuery
from siteops_core.organization.users.identity import avatar_url
from siteops_core.organization.users.limits import reached_site_ids
from siteops_core.organization.users.models import User

_STORED = [
    column
    for column in Activity.__table__.columns
    if column.name in ActivityItem.__annotations__.keys() - {"account_id"}
]
_COUNT = select(func.count()).select_from(Activity)


def activity_page(ctx: Context, query: ActivityQuery) -> ActivityPage:
    # SQLite counts a table at once if there is no condition at all, and row by row under one that is always true.
    conditions = [*(() if ctx.caller.is_admin else [readable(ctx)]), *_filters(ctx, query)]
    db, place = ctx.db.connection(), {"start": (query.page - 1) * query.per_page, "size": query.per_page}
    total = db.scalar(_COUNT.where(*conditions) if conditions else _COUNT) or 0
    newest = _newest_for(ctx.caller)
    rows = db.execute(newest.where(*conditions) if conditions else newest, place)
    names = tuple(rows.keys())
    items = [_item(dict(zip(names, row, strict=True))) for row in rows.all()]
    return ActivityPage.model_construct(
        items=items, total=total, page=query.page, pages=math.ceil(total / query.per_page)
    )


def _item(row: dict[str, Any]) -> ActivityItem:
    name, email = row.pop("name"), row.pop("email")
    row["user_name"] = name or ("Deleted user" if row["user_id"] else "System")
    row["avatar_url"] = avatar_url(email) if email else ""
    row["context"], row["created_at_raw"] = row["context"] or {}, row["created_at"]
    if row["ip_address"] is None:
        del row["ip_address"]
    return cast(ActivityItem, row)


@lru_cache(maxsize=64)
def _newest_for(caller: Caller) -> Select[*tuple[Any, ...]]:
    seen_through = case((holds(caller, Right.LOGIN, Activity.account_id), Activity.account_id), else_=Activity.payer_id)
    return (
        select(*_STORED, seen_through.label("account_id"), User.name, User.email)
        .outerjoin(User, User.user_id == Activity.user_id)
        .order_by(Activity.activity_log_id.desc())
        .offset(bindparam("start"))
        .limit(bindparam("size"))
    )


def readable(ctx: Context, reader: Caller | None = None) -> ColumnElement[bool]:
    reader = reader or ctx.caller
    if reader.is_admin:
        return true()
    ways: list[ColumnElement[bool]] = []
    if reader.has_all_sites:
        ways.append(Activity.needs.in_([Right.STAFF, Right.SITES, Right.OWN_SITES, Right.DOMAINS]))
    elif reader.is_staff or reader.limits.sites:
        of_a_site = (Activity.entity_type == "site") & Activity.entity_id.in_(reached_site_ids(ctx, reader))
        ways.append(of_a_site & (Activity.needs == Right.SITES))
    if reader.limits.sites:
        return ways[0] if reader.is_staff else ways[0] & readable(ctx, replace(reader, limits=UNLIMITED))
    memberships = ctx.db.scalars(select(Membership).where(Membership.user_id == reader.user_id)).all()
    for level in {membership.level for membership in memberships}:
        accounts = [membership.account_id for membership in memberships if membership.level is level]
        rights = [right for right, levels in LEVELS_WITH.items() if level in levels]
        ways.append(Activity.needs.in_(rights) & (Activity.account_id.in_(accounts) | Activity.payer_id.in_(accounts)))
    return or_(false(), *ways)


def _filters(ctx: Context, query: ActivityQuery) -> Iterator[ColumnElement[bool]]:
    if query.account_id:
        if not ctx.caller.is_admin:
            reach_account(ctx, query.account_id, Right.LOGIN)
        yield (Activity.account_id == query.account_id) | (Activity.payer_id == query.account_id)
    for name in ("action", "entity_type", "entity_id", "user_id"):
        if (wanted := getattr(query, name)) not in (None, ""):
            yield getattr(Activity, name) == wanted
    if query.search:
        texts = (Activity.description, Activity.entity_name)
        yield or_(*(each.icontains(query.search, autoescape=True) for each in texts))
    if query.date_from:
        yield Activity.created_at >= datetime.combine(query.date_from, time.min, ZoneInfo(query.timezone))
    if query.date_to and query.date_to < date.max:
        yield Activity.created_at <= datetime.combine(query.date_to, time.max, ZoneInfo(query.timezone))

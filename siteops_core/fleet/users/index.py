"""Keeps the users that a sync found as rows, and searches them."""

import unicodedata
from functools import cache

from sqlalchemy import Select, Text, bindparam, cast, delete, func, insert, or_, select

from siteops_core.base.context import Context
from siteops_core.base.events import subscriber
from siteops_core.base.sql_json import json_object
from siteops_core.base.web.replies import JsonItems
from siteops_core.fleet.users.models import SiteUser
from siteops_core.fleet.users.schemas import UserQuery
from siteops_core.sites.access import reachable
from siteops_core.sites.listing import in_order
from siteops_core.sites.models import Environment, Site
from siteops_core.sites.selector import conditions_of, says_anything
from siteops_core.wordpress.inventory.ingest import UsersRead
from siteops_core.wordpress.inventory.schemas import WordPressUser

SUPER_ADMIN = "super-admin"
_WITHOUT_RIGHTS = {"", "subscriber", "customer"}
_COLUMNS = ("wordpress_id", "login", "email", "name", "roles")
_STORED = select(SiteUser.site_user_id, *(getattr(SiteUser, name) for name in _COLUMNS)).where(
    SiteUser.environment_id == bindparam("id")
)


def folded(text: str) -> str:
    return unicodedata.normalize("NFC", text.casefold())


@subscriber
def index_users(ctx: Context, read: UsersRead) -> None:
    """Only what differs is written. An ingest client says nothing of rights, so its users are judged by their roles."""
    users = read.privileged
    if users is None:
        users = [each for each in read.users if set(each.roles.replace(" ", "").split(",")) - _WITHOUT_RIGHTS]
    db = ctx.db.connection()
    rows = db.execute(_STORED, {"id": read.environment.environment_id})
    stored, wanted = {tuple(row[1:]): row.site_user_id for row in rows}, set(map(_values, users))
    if gone := [stored[key] for key in stored.keys() - wanted]:
        db.execute(delete(SiteUser).where(SiteUser.site_user_id.in_(gone)))
    new = [
        dict(zip(_COLUMNS, each, strict=True), search_text=folded("\n".join(each[1:4]))[:600])
        for each in sorted(wanted - stored.keys())
    ]
    if new:
        db.execute(insert(SiteUser).values(environment_id=read.environment.environment_id), new)


def _values(user: WordPressUser) -> tuple[int, str, str, str, str]:
    return user.ID, user.user_login, user.user_email, user.display_name, user.roles.replace(" ", "")


def search_users(ctx: Context, query: UserQuery) -> JsonItems:
    """Each is a `FoundUser`."""
    found = _all_users(by_site=ctx.caller.has_all_sites and not query.search).where(reachable(ctx.caller))
    if query.search:
        matching = select(SiteUser.site_user_id).where(
            SiteUser.search_text.contains(folded(query.search), autoescape=True)
        )
        found = found.where(SiteUser.site_user_id.in_(matching.correlate(None)))
    if role := query.role.lower():
        roles = func.lower("," + SiteUser.roles + ",")
        names = [role, SUPER_ADMIN] if role == "administrator" else [role]
        found = found.where(or_(*(roles.contains(f",{name},", autoescape=True) for name in names)))
    if says_anything(query):
        found = found.where(*conditions_of(ctx, query.model_copy(update={"environment": query.environment or "All"})))
    return in_order(ctx, found, SiteUser.site_user_id)


@cache
def _all_users(*, by_site: bool) -> Select[int, str]:
    user = json_object(
        site_id=Site.site_id,
        name=Site.name,
        environment=Environment.environment,
        environment_id=SiteUser.environment_id,
        ID=SiteUser.wordpress_id,
        user_login=SiteUser.login,
        display_name=SiteUser.name,
        user_email=SiteUser.email,
        roles=SiteUser.roles,
    )
    users = select(Site.site_id, cast(user, Text))
    if not by_site:
        return users.select_from(SiteUser).join(Environment).join(Site)
    # A sum has no index, so SQLite walks the sites in order and stops at the end of a page. Else it sorts every user.
    users = users.join_from(Site, Environment, Environment.site_id == Site.site_id + 0)
    return users.join(SiteUser, SiteUser.environment_id == Environment.environment_id + 0)

from collections import defaultdict
from typing import Any

from sqlalchemy import ColumnElement, bindparam, func, select

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.paging import on_page
from siteops_core.organization.accounts.access import LEVELS_WITH, STAFF_RIGHTS, STAFF_RIGHTS_ON_SITES
from siteops_core.organization.accounts.models import Membership
from siteops_core.organization.sign_in.models import Credentials
from siteops_core.organization.users.models import Preferences, User
from siteops_core.organization.users.roles import role_of
from siteops_core.organization.users.schemas import Me, Role, UserRecord

_EVERYONES = (Right.PUBLIC, Right.LOGIN)
_USERS = select(
    *(User.user_id, User.username, User.name, User.first_name, User.last_name, User.email, User.created_at),
    *(User.is_admin, User.is_staff, User.assigned_sites, Preferences.email_subscriber),
).outerjoin(Preferences)
_ME_IN_EACH_ACCOUNT = (
    _USERS.add_columns(Membership.account_id, Membership.level)
    .add_columns(User.earlier_email, Preferences.legacy_ui, Preferences.pins)
    .add_columns((func.length(Credentials.totp_secret) > 0).label("has_code"))
    .outerjoin(Membership, Membership.user_id == User.user_id)
    .outerjoin(Credentials, Credentials.user_id == User.user_id)
    .where(User.user_id == bindparam("user_id"))
    .order_by(Membership.account_id)
)


def me(ctx: Context) -> Me:
    rows = ctx.db.connection().execute(_ME_IN_EACH_ACCOUNT, {"user_id": ctx.caller.user_id}).all()
    row = rows[0]
    own = {"legacy_ui": bool(row.legacy_ui), "pins": row.pins or [], "tfa_enabled": bool(row.has_code)}
    own["read_only"] = ctx.caller.limits.read_only
    account_ids = [each.account_id for each in rows if each.account_id]
    held = [right for right, levels in LEVELS_WITH.items() if any(each.level in levels for each in rows)]
    if row.is_staff:
        held += STAFF_RIGHTS if row.assigned_sites is None else STAFF_RIGHTS_ON_SITES
    own["rights"] = [right for right in Right if right not in _EVERYONES and (row.is_admin or right in held)]
    return Me.model_validate(_fields(row, account_ids) | own | {"email_confirmed": not row.earlier_email})


def user_records(ctx: Context, *conditions: ColumnElement[bool]) -> list[UserRecord]:
    rows = ctx.db.execute(on_page(ctx, _USERS.where(*conditions).order_by(func.lower(User.name), User.user_id))).all()
    accounts: defaultdict[int, list[int]] = defaultdict(list)
    memberships = select(Membership.user_id, Membership.account_id).join(User).order_by(Membership.account_id)
    listed = [User.user_id.in_([row.user_id for row in rows])] if ctx.page else conditions
    for user_id, account_id in ctx.db.execute(memberships.where(*listed)):
        accounts[user_id].append(account_id)
    return [UserRecord.model_validate(_fields(row, accounts[row.user_id])) for row in rows]


def _fields(row: Any, account_ids: list[int]) -> dict[str, Any]:
    role = role_of(row)
    roles = ["subscriber" if role is Role.CUSTOMER else role, *(["email_subscriber"] if row.email_subscriber else [])]
    return {**row._asdict(), "role": role, "roles": roles, "sites": row.assigned_sites, "account_ids": account_ids}

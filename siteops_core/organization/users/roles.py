"""Making a user an administrator, a member of staff or a customer."""

from typing import Any

from sqlalchemy import select

from siteops_core.base.context import Context
from siteops_core.base.errors import Forbidden, Invalid
from siteops_core.organization.users.limits import SiteChoice, checked_sites
from siteops_core.organization.users.models import User
from siteops_core.organization.users.schemas import Role


def role_of(row: Any) -> Role:
    return Role.ADMINISTRATOR if row.is_admin else Role.STAFF if row.is_staff else Role.CUSTOMER


def set_role(ctx: Context, user: User, role: Role) -> None:
    if user.is_admin and role is not Role.ADMINISTRATOR:
        require_another_administrator(ctx, user, "An administrator can be given another role only by another one.")
    user.is_admin, user.is_staff = role is Role.ADMINISTRATOR, role is Role.STAFF
    if not user.is_staff:
        user.assigned_sites = None


def assign_sites(ctx: Context, user: User, choice: SiteChoice | None) -> None:
    if choice and not user.is_staff:
        raise Invalid("sites", "is only for staff. A customer gets sites through accounts")
    if choice and not (choice.site_ids or choice.labels):
        raise Invalid("sites", "must hold site_ids or labels. Send null to give them all sites")
    user.assigned_sites = checked_sites(ctx, choice) if choice else None


def require_another_administrator(ctx: Context, user: User, refusal: str) -> None:
    administrators = select(User.user_id).where(User.is_admin).order_by(User.user_id).with_for_update()
    if user.user_id == ctx.caller.user_id or ctx.db.scalars(administrators).all() == [user.user_id]:
        raise Forbidden(refusal)

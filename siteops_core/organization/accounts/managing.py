"""Changes to an account and to who is in it, each with its entry in the activity log."""

from typing import Any

from sqlalchemy import delete

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import Forbidden, Invalid, NotFound
from siteops_core.organization.accounts.defaults import Defaults
from siteops_core.organization.accounts.members import level_of, set_level
from siteops_core.organization.accounts.models import Account, Level, Membership
from siteops_core.organization.accounts.overview import DeletingAccount
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import Subject, record
from siteops_core.organization.users.models import User


def subject_of(account: Account) -> Subject:
    return Subject("account", account.account_id, account.name, Right.VIEW_BILLING, account.account_id)


def editable_account(account: Account) -> dict[str, Any]:
    return {"name": account.name, "defaults": account.defaults}


def named_level(name: str, allowed: tuple[Level, ...]) -> Level:
    if name.lower() not in allowed:
        raise Invalid("level", f"must be one of {', '.join(allowed)}", code="invalid_level")
    return Level(name.lower())


def rename(ctx: Context, account: Account, name: str) -> None:
    if name != account.name:
        old, account.name = account.name, name
        record(ctx, subject_of(account), Action.UPDATED, f"Renamed {old} to {name}", old=old, new=name)


def set_defaults(ctx: Context, account: Account, defaults: Defaults) -> None:
    account.defaults = defaults.over(Defaults().model_dump(mode="json") | account.defaults)
    record(ctx, subject_of(account), Action.UPDATED, f"Changed the defaults of {account.name}")


def change_level(ctx: Context, account: Account, user: User, level: Level) -> None:
    old = _level_under_lock(ctx, account, user)
    if old is Level.OWNER:
        raise Forbidden("The owner's level changes only by making another member the owner.")
    set_level(ctx, account, user.user_id, level)
    said = f"Made {user.name} {'the owner' if level is Level.OWNER else f'a {level} member'} of {account.name}"
    record(ctx, subject_of(account), Action.UPDATED, said, user_id=user.user_id, old=old, new=level)


def remove_member(ctx: Context, account: Account, user: User) -> None:
    if _level_under_lock(ctx, account, user) is Level.OWNER:
        raise Forbidden(f"{user.name} owns {account.name}. Make another member the owner first.")
    ctx.db.execute(delete(Membership).filter_by(account_id=account.account_id, user_id=user.user_id))
    record(ctx, subject_of(account), Action.UPDATED, f"Removed {user.name} from {account.name}", user_id=user.user_id)


def remove_account(ctx: Context, account: Account) -> None:
    ctx.publish(DeletingAccount(ctx.locked(account)))
    record(ctx, subject_of(account), Action.DELETED, f"Deleted {account.name}")
    ctx.db.delete(account)


def _level_under_lock(ctx: Context, account: Account, user: User) -> Level:
    if level := level_of(ctx, ctx.locked(account).account_id, user.user_id):
        return level
    raise NotFound(f"User {user.user_id} is not a member of this account.")

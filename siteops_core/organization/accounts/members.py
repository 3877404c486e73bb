"""Making accounts, and putting users into them."""

from sqlalchemy import select, update

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.database import upsert
from siteops_core.base.errors import Invalid
from siteops_core.organization.accounts.models import Account, Level, Membership


def add_account(ctx: Context, name: str) -> Account:
    account = Account(name=name)
    ctx.db.add(account)
    ctx.db.flush()
    return account


def require_accounts(ctx: Context, field: str, *account_ids: int | None) -> None:
    """For ids that an administrator gave. Anyone else's go through `reach_account`."""
    wanted = set(filter(None, account_ids))
    known = ctx.db.scalars(select(Account.account_id).where(Account.account_id.in_(wanted))) if wanted else ()
    if unknown := wanted.difference(known):
        raise Invalid(field, f"there is no account {min(unknown)}")


def set_level(ctx: Context, account: Account, user_id: int, level: Level) -> None:
    """Add the user or change their level. A new owner takes the place of the old one, who keeps full access."""
    ctx.locked(account)
    if level is Level.OWNER:
        owners = update(Membership).where(Membership.account_id == account.account_id, Membership.level == level)
        ctx.db.execute(owners.values(level=Level.FULL))
    insert = upsert(ctx.db, Membership).values(account_id=account.account_id, user_id=user_id, level=level)
    change = {"level": level, "updated_at": now()}
    ctx.db.execute(insert.on_conflict_do_update(index_elements=["user_id", "account_id"], set_=change))


def join(ctx: Context, account_id: int, user_id: int, level: Level) -> bool:
    """False for someone who is a member already, whose level stays as it is. An owner is made by `set_level`."""
    insert = upsert(ctx.db, Membership).values(account_id=account_id, user_id=user_id, level=level)
    return ctx.db.scalar(insert.on_conflict_do_nothing().returning(Membership.membership_id)) is not None


def level_of(ctx: Context, account_id: int, user_id: int | None) -> Level | None:
    return ctx.db.scalar(
        select(Membership.level).where(Membership.account_id == account_id, Membership.user_id == (user_id or 0))
    )


def owner_id(ctx: Context, account_id: int) -> int | None:
    return ctx.db.scalar(
        select(Membership.user_id).where(Membership.account_id == account_id, Membership.level == Level.OWNER)
    )

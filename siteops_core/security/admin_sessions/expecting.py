"""Accounts that we ourselves are making powerful, which the next snapshot must not take for a break-in."""

from collections.abc import Iterable
from datetime import datetime

from sqlalchemy import delete, select, update

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.security.admin_sessions.models import ExpectedAccount


def expect_accounts(ctx: Context, environment_id: int, logins: Iterable[str]) -> None:
    """Commit this before the site is changed, since any sync may be the first to see the change."""
    for login in logins:
        ctx.db.merge(ExpectedAccount(environment_id=environment_id, login=login, settled_at=None))


def settle_expected(ctx: Context, environment_id: int) -> None:
    """The change is over, whether or not it was made. A snapshot from after now is the last that may show it."""
    unsettled = update(ExpectedAccount).filter_by(environment_id=environment_id, settled_at=None)
    ctx.db.execute(unsettled.values(settled_at=now()))


def take_expected(ctx: Context, environment_id: int, collected_at: datetime, seen: set[str]) -> set[str]:
    """Each is good for one appearance, so the same login coming back later raises the alarm."""
    own = ExpectedAccount.environment_id == environment_id
    if logins := set(ctx.db.scalars(select(ExpectedAccount.login).where(own))):
        is_used = ExpectedAccount.login.in_(logins & seen) | (ExpectedAccount.settled_at < collected_at)
        ctx.db.execute(delete(ExpectedAccount).where(own, is_used))
    return logins

"""The access rule: which accounts a caller holds a right in. All other reach is built on it."""

from sqlalchemy import ColumnElement, SQLColumnExpression, false, or_, select, true

from siteops_core.base.caller import Caller, Right
from siteops_core.base.context import Context
from siteops_core.base.errors import Forbidden, NotFound
from siteops_core.base.web.endpoints import Lookup, finder
from siteops_core.organization.accounts.members import level_of
from siteops_core.organization.accounts.models import Account, Level, Membership

_FULL = (Level.OWNER, Level.FULL)
LEVELS_WITH: dict[Right, tuple[Level, ...]] = {
    Right.LOGIN: tuple(Level),
    Right.SITES: (*_FULL, Level.SITES_ONLY),
    Right.OWN_SITES: (*_FULL, Level.SITES_ONLY),
    Right.DOMAINS: (*_FULL, Level.DOMAINS_ONLY),
    Right.VIEW_BILLING: _FULL,
    Right.SEND_REPORTS: _FULL,
    Right.MANAGE_DEFAULTS: _FULL,
    Right.MANAGE_BILLING: (Level.OWNER,),
    Right.MANAGE_REPORTS: (Level.OWNER,),
    Right.MANAGE_USERS: (Level.OWNER,),
}
STAFF_RIGHTS_ON_SITES = (Right.STAFF, Right.SITES, Right.OWN_SITES, Right.SEND_REPORTS)
STAFF_RIGHTS = (*STAFF_RIGHTS_ON_SITES, Right.LOGIN, Right.DOMAINS)
"""What staff who have all sites hold in every account."""


def holds(caller: Caller, right: Right, account_id: SQLColumnExpression[int | None]) -> ColumnElement[bool]:
    """The SQL condition that the caller has `right` in the account that the column names."""
    if caller.is_admin or (caller.has_all_sites and right in STAFF_RIGHTS):
        return true()
    return false() if caller.limits.sites else holds_as_member(caller, right, account_id)


def holds_as_member(caller: Caller, right: Right, account_id: SQLColumnExpression[int | None]) -> ColumnElement[bool]:
    """Before the limits of their password."""
    if caller.user_id is None or right not in LEVELS_WITH:
        return false()
    # With IN, SQLAlchemy would rewrite the statement for each run.
    has_a_level = or_(false(), *(Membership.level == level for level in LEVELS_WITH[right]))
    own = select(Membership.account_id).where(Membership.user_id == caller.user_id, has_a_level)
    return account_id.in_(own.correlate(None))


def reach_account(ctx: Context, account_id: int, right: Right, refusal: str = "permission_denied") -> Account:
    """Only an administrator learns whether an account that they cannot reach exists."""
    wanted = select(Account).where(Account.account_id == account_id, holds(ctx.caller, right, Account.account_id))
    if account := ctx.db.scalar(wanted):
        return account
    if ctx.caller.is_admin:
        raise NotFound(f"There is no account {account_id}.")
    raise Forbidden(f"You have no such access to account {account_id}.", code=refusal)


def rights_in(ctx: Context, account_id: int) -> frozenset[Right]:
    level = Level.OWNER if ctx.caller.is_admin else level_of(ctx, account_id, ctx.caller.user_id)
    held = [right for right, levels in LEVELS_WITH.items() if level in levels and not ctx.caller.limits.sites]
    return frozenset([*held, *(STAFF_RIGHTS if ctx.caller.has_all_sites else ())])


@finder("account_id")
def find_account(ctx: Context, lookup: Lookup) -> Account:
    return reach_account(ctx, lookup.id, lookup.right, lookup.refusal)

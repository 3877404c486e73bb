from sqlalchemy import func, select

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.paging import on_page
from siteops_core.base.web.endpoints import endpoint
from siteops_core.organization.accounts.access import holds
from siteops_core.organization.accounts.members import add_account
from siteops_core.organization.accounts.metrics import account_metrics
from siteops_core.organization.accounts.models import Account, Level, Membership
from siteops_core.organization.accounts.schemas import AccountAdded, AccountListing, NewAccount


@endpoint("GET", "/accounts", needs=Right.LOGIN)
def list_accounts(ctx: Context) -> list[AccountListing]:
    """The caller's accounts, by name."""
    owner = select(Membership.user_id).where(Membership.account_id == Account.account_id)
    listed = (
        select(
            Account,
            owner.where(Membership.level == Level.OWNER).scalar_subquery(),
            holds(ctx.caller, Right.VIEW_BILLING, Account.account_id),
        )
        .where(holds(ctx.caller, Right.LOGIN, Account.account_id))
        .order_by(func.lower(Account.name), Account.account_id)
    )
    rows = ctx.db.execute(on_page(ctx, listed)).all()
    metrics = account_metrics(ctx, [account.account_id for account, _, _ in rows])
    return [
        AccountListing(
            account_id=account.account_id,
            name=account.name,
            billing_user_id=owner_id,
            defaults=account.defaults if is_full else {},
            metrics=metrics[account.account_id],
            plan_name=account.plan.get("name", "") if is_full else "",
        )
        for account, owner_id, is_full in rows
    ]


@endpoint("POST", "/accounts", needs=Right.ADMIN)
def create_account(ctx: Context, body: NewAccount) -> AccountAdded:
    """Add an account."""
    return AccountAdded(account_id=add_account(ctx, body.name).account_id)

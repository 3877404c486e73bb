"""An account as a member, or someone who is invited, may see it."""

from sqlalchemy import func, select

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.web.endpoints import endpoint
from siteops_core.organization.accounts import inviting
from siteops_core.organization.accounts.access import LEVELS_WITH, rights_in
from siteops_core.organization.accounts.defaults import Defaults
from siteops_core.organization.accounts.inviting import is_open
from siteops_core.organization.accounts.managing import editable_account
from siteops_core.organization.accounts.members import level_of
from siteops_core.organization.accounts.metrics import account_metrics
from siteops_core.organization.accounts.models import Account, Invite, Level, Membership
from siteops_core.organization.accounts.overview import (
    AccountFacts,
    AccountOverview,
    Member,
    OpenInvite,
    account_domains,
    account_invoices,
    account_plan,
)
from siteops_core.organization.accounts.schemas import InviteKey
from siteops_core.organization.users.models import User
from siteops_core.sites.sharing.schemas import InvitedSite, InvitePreview, InvitingAccount
from siteops_core.sites.usage import sites_reached_through, usage_of
from siteops_core.sites.usage_breakdown import breakdown


def account_overview(ctx: Context, account: Account) -> AccountOverview:
    account_id, rights = account.account_id, rights_in(ctx, account.account_id)
    level = Level.OWNER if ctx.caller.is_admin else level_of(ctx, account_id, ctx.caller.user_id)
    level = level or Level.SITES_ONLY  # Staff see accounts of which they are no members.
    facts = AccountFacts(
        account_id=account_id, name=account.name, metrics=account_metrics(ctx, [account_id])[account_id]
    )
    shown = AccountOverview.model_validate({"account": facts, "level": level, "owner": level is Level.OWNER})
    usage = usage_of(ctx, account_id)
    if Right.VIEW_BILLING in rights:
        facts.plan, shown.invoices = account_plan(ctx, account), account_invoices(ctx, account)
        facts.defaults = Defaults().model_dump() | account.defaults
        shown.users, shown.invites = _members(ctx, account_id), _invites(ctx, account_id)
    if Right.SITES in rights:
        plan = account.plan if Right.VIEW_BILLING in rights else {}
        shown.sites, shown.usage_breakdown = sites_reached_through(ctx, account_id), breakdown(usage, plan)
    if Right.DOMAINS in rights:
        shown.domains = account_domains(ctx, account_id)
    return shown


def invite_preview(ctx: Context, offer: Invite) -> InvitePreview:
    account = ctx.db.get_one(Account, offer.account_id)
    sites = sites_reached_through(ctx, account.account_id) if offer.level in LEVELS_WITH[Right.SITES] else []
    domains = account_domains(ctx, account.account_id) if offer.level in LEVELS_WITH[Right.DOMAINS] else []
    metrics = account_metrics(ctx, [account.account_id])[account.account_id]
    metrics.sites, metrics.domains = len(sites), len(domains)
    return InvitePreview(
        account=InvitingAccount(account_id=account.account_id, name=account.name, metrics=metrics),
        level=offer.level,
        sites=[InvitedSite.model_validate(site) for site in sites],
        domains=domains,
    )


def _members(ctx: Context, account_id: int) -> list[Member]:
    members = select(User.user_id, User.name, User.email, Membership.level).join(Membership)
    in_order = members.order_by(Membership.level != Level.OWNER, func.lower(User.name))
    return [Member.model_validate(row) for row in ctx.db.execute(in_order.where(Membership.account_id == account_id))]


def _invites(ctx: Context, account_id: int) -> list[OpenInvite]:
    wanted = select(Invite).where(Invite.account_id == account_id, is_open()).order_by(Invite.invite_id)
    return [OpenInvite.model_validate(each) for each in ctx.db.scalars(wanted)]


@endpoint("GET", "/accounts/{account_id}", needs=Right.LOGIN, versioned=editable_account)
def get_account(ctx: Context, account: Account) -> AccountOverview:
    """An account with its members, sites, domains and usage, as far as the caller's level reaches."""
    return account_overview(ctx, account)


@endpoint("GET", "/invites", needs=Right.LOGIN)
def preview_invite(ctx: Context, query: InviteKey) -> InvitePreview:
    """What an invite would give access to."""
    return invite_preview(ctx, inviting.open_invite(ctx, query))

from sqlalchemy import select

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import Invalid
from siteops_core.base.web.endpoints import Trait, endpoint
from siteops_core.organization.accounts.access import reach_account
from siteops_core.organization.accounts.members import require_accounts
from siteops_core.organization.accounts.schemas import Message
from siteops_core.sites.models import Site
from siteops_core.sites.replies import SiteChanged
from siteops_core.sites.sharing import guests
from siteops_core.sites.sharing.schemas import (
    AccountsAssigned,
    Grant,
    Guest,
    NewShares,
    SharesAdded,
    SiteAccounts,
    SiteInvitePreview,
)
from siteops_core.sites.sharing.shares import assign_accounts, share
from siteops_core.sites.showing import accounts_reaching, summary
from siteops_core.sites.versions import editable_accounts


@endpoint("PUT", "/sites/{site_id}/accounts", needs=Right.ADMIN, versioned=editable_accounts, traits=Trait.GRANTS)
def put_site_accounts(ctx: Context, site: Site, body: SiteAccounts) -> AccountsAssigned:
    """Move a site to other accounts, or replace its shares. Fields that are left out stay as they are."""
    assign_accounts(ctx, site, body.sent())
    shared_with = accounts_reaching(ctx, site)
    return AccountsAssigned(response=f"Updated {site.name}.", site=summary(site), shared_with=shared_with)


@endpoint("POST", "/site-accounts", needs=Right.ADMIN, traits=Trait.GRANTS)
def add_shares(ctx: Context, body: NewShares) -> SharesAdded:
    """Share each of the sites with each of the accounts."""
    require_accounts(ctx, "account_ids", *body.account_ids)
    sites = ctx.db.scalars(select(Site).where(Site.site_id.in_(body.site_ids)).order_by(Site.site_id)).all()
    if unknown := set(body.site_ids).difference(site.site_id for site in sites):
        raise Invalid("site_ids", f"there is no site {min(unknown)}")
    added = sum(share(ctx, site, body.account_ids) for site in sites)
    return SharesAdded(response=f"New shares: {added}.", added=added)


@endpoint("POST", "/sites/{site_id}/invite", needs=Right.MANAGE_USERS, traits=Trait.GRANTS)
def invite_to_site(ctx: Context, site: Site, body: Guest) -> Message:
    """Invite an email address, at the `full` level, to the site's customer account or else to the one that pays."""
    return Message(message=guests.invite_to_site(ctx, site, body.email))


@endpoint("GET", "/sites/{site_id}/invite-preview", needs=Right.SITES)
def preview_site_invite(ctx: Context, site: Site) -> SiteInvitePreview:
    """What else someone who is invited from this site would get access to."""
    return guests.preview(ctx, site)


@endpoint(
    "POST", "/sites/{site_id}/grant-access", needs=Right.MANAGE_USERS, refusal="token_invalid", traits=Trait.GRANTS
)
def grant_site_access(ctx: Context, site: Site, body: Grant) -> SiteChanged:
    """Let a user into the site's account, or share the site with other accounts of the caller's."""
    said = []
    if body.email:
        said.append(guests.invite_to_site(ctx, site, body.email, "token_invalid"))
    if body.user_id:
        said.append(guests.admit_to_site(ctx, site, body.user_id, "token_invalid"))
    if body.account_ids:
        for account_id in body.account_ids:
            reach_account(ctx, account_id, Right.LOGIN, "token_invalid")
        said.append(f"New shares: {share(ctx, site, body.account_ids)}.")
    if not said:
        raise Invalid("email", "is required, or else user_id or account_ids", code="rest_missing_callback_param")
    return SiteChanged(site_id=site.site_id, message=" ".join(said))

"""Letting people in from a site's page. They join the site's account, and so get all that it has."""

from pydantic import TypeAdapter, ValidationError
from sqlalchemy import select

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import Invalid, NotFound
from siteops_core.organization.accounts.access import holds, reach_account, rights_in
from siteops_core.organization.accounts.inviting import admit, invite
from siteops_core.organization.accounts.models import Account, Level, Membership
from siteops_core.organization.accounts.overview import account_domains
from siteops_core.organization.users.identity import UserEmail
from siteops_core.organization.users.models import User
from siteops_core.sites.access import is_guest
from siteops_core.sites.models import Site
from siteops_core.sites.sharing.schemas import InvitedSite, SiteInvitePreview
from siteops_core.sites.usage import sites_reached_through

_EMAIL: TypeAdapter[str] = TypeAdapter(UserEmail)


def invite_to_site(ctx: Context, site: Site, email: str, refusal: str = "permission_denied") -> str:
    account = reach_account(ctx, _account_id(site), Right.MANAGE_USERS, refusal)
    try:
        address = _EMAIL.validate_python(email)
    except ValidationError:
        raise Invalid("email", "must be an email address", code="invalid_email") from None
    return invite(ctx, account, address, Level.FULL)


def admit_to_site(ctx: Context, site: Site, user_id: int, refusal: str) -> str:
    """An id names only someone whom the caller can already see, or counting upward would list every user."""
    account = reach_account(ctx, _account_id(site), Right.MANAGE_USERS, refusal)
    known = select(Membership.user_id).where(holds(ctx.caller, Right.VIEW_BILLING, Membership.account_id))
    wanted = select(User).where(User.user_id == user_id)
    if user := ctx.db.scalar(wanted if ctx.caller.is_admin else wanted.where(User.user_id.in_(known))):
        return admit(ctx, account, user, Level.FULL)
    raise NotFound(f"You know no user {user_id}. Send their email instead.")


def preview(ctx: Context, site: Site) -> SiteInvitePreview:
    account = ctx.db.get_one(Account, _account_id(site))
    rights = rights_in(ctx, account.account_id)
    sites = sites_reached_through(ctx, account.account_id) if Right.SITES in rights else []
    domains = account_domains(ctx, account.account_id) if Right.DOMAINS in rights else []
    return SiteInvitePreview(
        site_name=site.name,
        account_name="" if is_guest(ctx, site.site_id) else account.name,
        total_sites=len(sites),
        total_domains=len(domains),
        has_account_access=bool(rights),
        sites_list=[InvitedSite.model_validate(each) for each in sites],
        domains_list=domains,
    )


def _account_id(site: Site) -> int:
    return site.customer_id or site.account_id

"""Adding, deactivating and erasing sites. None of it touches a server or a backup."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlalchemy import select

from siteops_core.base.context import Context
from siteops_core.base.errors import Invalid
from siteops_core.base.mail import Mail, send_mail
from siteops_core.organization.accounts.members import add_account, require_accounts
from siteops_core.organization.accounts.models import Level, Membership
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.organization.users.identity import current_user
from siteops_core.organization.users.models import User
from siteops_core.organization.users.operator import alert_operator
from siteops_core.providers.registry import Registry
from siteops_core.sdk import Hosting
from siteops_core.sites.details import index_labels, known_key
from siteops_core.sites.models import PRODUCTION, Environment, Share, Site, SiteStatus
from siteops_core.sites.schemas import BackupSettings, NewSite


@dataclass(frozen=True)
class AddingSite:
    """Published for a new site once it has its id. A subscriber may refuse it."""

    site: Site


def add_site(ctx: Context, new: NewSite, *, login_is_trusted: bool) -> Site:
    require_free_slug(ctx, new.site)
    for field in ("account_id", "customer_id"):
        require_accounts(ctx, field, getattr(new, field))
    require_accounts(ctx, "shared_with", *new.shared_with)
    site = new_site(ctx, new, login_is_trusted=login_is_trusted)
    store_sites(ctx, [(site, new.shared_with)])
    return site


def new_site(ctx: Context, new: NewSite, *, login_is_trusted: bool) -> Site:
    """Not yet stored. Its slug must be known to be free, and its accounts to exist."""
    environments = [each for each in new.environments if each.address or each.environment == PRODUCTION]
    names = [each.environment for each in environments]
    if PRODUCTION not in names or len(set(names)) < len(names):
        raise Invalid("environments", "must hold Production, and no name twice")
    return Site(
        name=new.name,
        site=new.site,
        account_id=new.account_id,
        provider=hosting_slug(ctx, new.provider),
        provider_id=new.provider_id,
        provider_site_id=new.provider_site_id,
        key_id=known_key(ctx, new.key),
        customer_id=new.customer_id or add_account(ctx, new.name).account_id,
        queue=new.queue,
        environment_vars={each.key: each.value for each in new.environment_vars} or None,
        details={"backup_settings": BackupSettings().model_dump()},
        environments=[Environment(**each.model_dump(), login_is_trusted=login_is_trusted) for each in environments],
    )


def store_sites(ctx: Context, sites: Sequence[tuple[Site, Collection[int]]]) -> None:
    """Each with the accounts that it is shared with."""
    ctx.db.add_all(site for site, _ in sites)
    ctx.db.flush()
    index_labels(ctx, (site for site, _ in sites))
    for site, shared_with in sites:
        shared = set(shared_with) - {site.account_id, site.customer_id}
        ctx.db.add_all(Share(site_id=site.site_id, account_id=account_id) for account_id in sorted(shared))
        record(ctx, site.subject, Action.CREATED, f"Created {site.name}")
        ctx.publish(AddingSite(site))


def hosting_slug(ctx: Context, provider: str) -> str:
    return ctx.installation.part(Registry).driver_class(provider, Hosting).slug


def require_free_slug(ctx: Context, slug: str) -> None:
    if holder := ctx.db.scalar(select(Site).where(Site.site == slug)):
        hint = "" if holder.status is SiteStatus.ACTIVE else ", which is inactive and can be reactivated"
        raise Invalid("site", f"the slug {slug} is taken by site {holder.site_id}{hint}")


def deactivate_site(ctx: Context, site: Site) -> None:
    if site.status is SiteStatus.ACTIVE:
        site.status = SiteStatus.INACTIVE
        record(ctx, site.subject, Action.DELETED, f"Deleted {site.name}")
        if not ctx.caller.is_admin:
            _announce_deletion(ctx, site)


def _announce_deletion(ctx: Context, site: Site) -> None:
    user = current_user(ctx)
    facts = {"Site": f"{site.name} (#{site.site_id})", "By": f"{user.name}, {user.email}"}
    said = [
        "It is no longer backed up, updated, monitored or billed. Its server runs on until someone closes it.",
        "If this was a mistake, an administrator can reactivate the site.",
    ]
    alert_operator(ctx, mail := Mail(f"Site deleted: {site.name}", said, facts))
    owning = (Membership.level == Level.OWNER) & Membership.account_id.in_([site.account_id, site.customer_id])
    for email in ctx.db.scalars(select(User.email).join(Membership).where(owning).distinct()).all():
        send_mail(ctx, [email], mail)


def reactivate_site(ctx: Context, site: Site) -> None:
    if site.status is SiteStatus.INACTIVE:
        site.status = SiteStatus.ACTIVE
        record(ctx, site.subject, Action.UPDATED, f"Reactivated {site.name}")


def erase_site(ctx: Context, site: Site) -> None:
    record(ctx, site.subject, Action.DELETED, f"Erased the record of {site.name}")
    ctx.db.delete(ctx.locked(site))

"""Adding, deactivating and erasing sites. None of it touches a server or a backup."""

from dataclasses import dataclass

from sqlalchemy import select

from siteops_core.base.context import Context
from siteops_core.base.errors import Invalid
from siteops_core.organization.accounts.members import add_account, require_accounts
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.providers.registry import Registry
from siteops_core.sdk import Hosting
from siteops_core.sites.details import known_key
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
    environments = [each for each in new.environments if each.address or each.environment == PRODUCTION]
    names = [each.environment for each in environments]
    if PRODUCTION not in names or len(set(names)) < len(names):
        raise Invalid("environments", "must hold Production, and no name twice")
    site = Site(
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
    ctx.db.add(site)
    ctx.db.flush()
    shared = set(new.shared_with) - {site.account_id, site.customer_id}
    ctx.db.add_all(Share(site_id=site.site_id, account_id=account_id) for account_id in sorted(shared))
    record(ctx, site.subject, Action.CREATED, f"Created {site.name}")
    ctx.publish(AddingSite(site))
    return site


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


def reactivate_site(ctx: Context, site: Site) -> None:
    if site.status is SiteStatus.INACTIVE:
        site.status = SiteStatus.ACTIVE
        record(ctx, site.subject, Action.UPDATED, f"Reactivated {site.name}")


def erase_site(ctx: Context, site: Site) -> None:
    record(ctx, site.subject, Action.DELETED, f"Erased the record of {site.name}")
    ctx.db.delete(ctx.locked(site))

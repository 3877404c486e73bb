"""Which connection a site lives on, and what the host calls its environments."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from sqlalchemy import ColumnElement, func, select

from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest, Conflict, Invalid, NotFound
from siteops_core.base.events import subscriber
from siteops_core.hosting.models import UNFINISHED, ProviderAction
from siteops_core.organization.users.models import User
from siteops_core.providers.access import reach_provider, shared_row
from siteops_core.providers.drivers import driver_of, operator_driver
from siteops_core.providers.models import Provider
from siteops_core.providers.registry import Registry
from siteops_core.providers.rows import DeletingProvider, require_row
from siteops_core.sdk import Hosting, NotSupported, RemoteEnvironment, RemoteSite, VendorRefused, VendorUnavailable
from siteops_core.sites.lifecycle import AddingSite
from siteops_core.sites.models import PRODUCTION, Environment, Site, SiteStatus


@dataclass(frozen=True)
class Host:
    """A hosting driver, with the row that it came from. With none, the operator's settings gave it."""

    driver: Hosting
    row: Provider | None
    is_trusted: bool
    """The operator stands behind the addresses and logins that it gives."""

    @property
    def provider_id(self) -> int | None:
        return self.row.provider_id if self.row else None

    @property
    def holds_site(self) -> ColumnElement[bool]:
        on_row = Site.provider_id == self.provider_id
        is_house = self.row is None or self.row.is_shared
        return (Site.provider == self.driver.slug) & (on_row | Site.provider_id.is_(None) if is_house else on_row)


def host_from(ctx: Context, slug: str, row: Provider | None) -> Host:
    if row is None:
        return Host(operator_driver(ctx, Hosting, slug=slug), shared_row(ctx, slug), is_trusted=True)
    if row.provider != slug:
        raise Invalid("provider_id", f"provider {row.provider_id} is for {row.provider}, not {slug}")
    owner = ctx.db.get(User, row.user_id)
    return Host(driver_of(ctx, row, Hosting), row, is_trusted=row.is_shared or bool(owner and owner.is_admin))


def driver_class(ctx: Context, slug: str) -> type[Hosting]:
    return ctx.installation.part(Registry).driver_class(slug, Hosting)


def require_abilities(driver: type[Hosting], *abilities: str) -> None:
    if lacking := [name for name in abilities if not driver.can(name)]:
        raise NotSupported(f"This provider does not support {lacking[-1]}.", provider=driver.slug)


def host_of(ctx: Context, site: Site, *abilities: str) -> Host:
    """Reaching the site is not enough: the caller must also be allowed to use its provider row."""
    require_abilities(driver_class(ctx, site.provider), *abilities)
    return host_from(ctx, site.provider, reach_provider(ctx, site.provider_id) if site.provider_id else None)


def remote_id(site: Site) -> str:
    if not site.provider_site_id:
        raise BadRequest(f"{site.name} has no id at {site.provider}. Run a remote sync to find it.", code="no_provider")
    return site.provider_site_id


def remote_sites(ctx: Context, host: Host) -> list[RemoteSite]:
    listed = list(host.driver.sites())
    linked = select(Site.name).where(host.holds_site, Site.provider_site_id != "", Site.status == SiteStatus.ACTIVE)
    if not listed and (name := ctx.db.scalar(linked.limit(1))):
        named = name if ctx.caller.is_admin else "a site"
        message = f"It lists no sites, though {named} is hosted there. Check the credentials, or try again later."
        raise VendorUnavailable(message, provider=host.driver.slug)
    return listed


def remote_environments(driver: Hosting, site_id: str) -> dict[str, RemoteEnvironment]:
    found = {each.name: each for each in driver.environments(site_id)}
    if PRODUCTION not in found:
        raise VendorUnavailable("It lists no production environment for the site.", provider=driver.slug)
    return found


def remote_environment(driver: Hosting, environment: Environment) -> RemoteEnvironment:
    if found := remote_environments(driver, remote_id(environment.site)).get(environment.environment):
        return found
    raise NotFound(f"{driver.slug} has no {environment.environment} environment for {environment.site.name}.")


@contextmanager
def vendor_judges_input() -> Iterator[None]:
    """For values that only the vendor can check. A 502 would have the client send them again."""
    try:
        yield
    except VendorRefused as error:
        if error.status in (400, 409, 422):
            raise BadRequest(str(error), code="provider_refused") from None
        raise


@subscriber
def check_sites_provider(ctx: Context, event: AddingSite) -> None:
    require_row(ctx, event.site.provider, event.site.provider_id)


@subscriber
def keep_provider_in_use(ctx: Context, event: DeletingProvider) -> None:
    row = event.provider
    on_row = Site.provider_id == row.provider_id
    if count := ctx.db.scalar(select(func.count()).where(on_row, Site.status == SiteStatus.ACTIVE)):
        message = f"{count} active site(s) are hosted through {row.name}. Delete them first, or change its credentials."
        raise Conflict(message, code="provider_in_use")
    unfinished = select(ProviderAction.name).filter_by(provider_id=row.provider_id)
    if name := ctx.db.scalar(unfinished.where(ProviderAction.status.in_(UNFINISHED)).limit(1)):
        raise Conflict(f"{row.name} is still at work on {name}. Wait for that to end.", code="provider_in_use")
    for site in ctx.db.scalars(select(Site).where(on_row)):
        # With its remote id kept, a reactivated site would be looked for on the operator's connection.
        site.provider_id, site.provider_site_id = None, ""

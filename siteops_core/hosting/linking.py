"""Turns what a host says of a site into our own records."""

import itertools
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError
from sqlalchemy import select

from siteops_core.base.context import Context
from siteops_core.base.errors import invalid_input
from siteops_core.hosting.connections import Host
from siteops_core.sdk import Hosting, RemoteEnvironment, RemoteSite, VendorUnavailable
from siteops_core.sites.fields import Address, HomeUrl, slug_from_name
from siteops_core.sites.lifecycle import add_site
from siteops_core.sites.models import PRODUCTION, Site
from siteops_core.sites.schemas import Connection, NewSite

LOGIN_FIELDS = ("address", "port", "username", "password", "home_directory")


class _Told(Connection):
    address: Address
    home_url: HomeUrl


def read_login(driver: Hosting, environment: RemoteEnvironment) -> dict[str, Any]:
    """Environment columns, checked as a user's would be. What the host left empty is left out."""
    login = driver.login(environment)
    try:
        told = _Told.model_validate({**vars(login), "home_url": environment.home_url})
    except ValidationError as error:
        message = f"Its connection details cannot be used ({invalid_input(error).message})."
        raise VendorUnavailable(message, provider=driver.slug) from None
    if not (told.address and told.username):
        raise VendorUnavailable("It has no connection details for the site yet.", provider=driver.slug)
    return {name: value for name, value in told.sent().items() if value}


def add_hosted_site(
    ctx: Context,
    host: Host,
    remote: RemoteSite,
    logins: Mapping[str, Mapping[str, Any]],
    *,
    updates_enabled: bool,
    **fields: Any,
) -> Site:
    """`logins` are by environment, and `fields` are those of `NewSite`."""
    environments = [
        {**login, "environment": name, "monitor_enabled": name == PRODUCTION, "updates_enabled": updates_enabled}
        for name, login in logins.items()
    ]
    ctx.take_write_lock()
    usual = {
        "name": remote.name,
        "site": _free_slug(ctx, remote.name),
        "provider": host.driver.slug,
        "provider_id": host.provider_id,
        "provider_site_id": remote.id,
        "environments": environments,
    }
    try:
        new = NewSite.model_validate(usual | fields)
    except ValidationError as error:
        raise invalid_input(error) from None
    site = add_site(ctx, new, login_is_trusted=host.is_trusted)
    for environment in site.environments:
        environment.home_url = logins[environment.environment].get("home_url", "")
    return site


def _free_slug(ctx: Context, name: str) -> str:
    slug = slug_from_name(name)
    taken = set(ctx.db.scalars(select(Site.site).where(Site.site.startswith(slug))))
    return next(
        each for each in itertools.chain([slug], (f"{slug}{n}" for n in itertools.count(2))) if each not in taken
    )

"""The environments of active sites, as the fleet's reports name them."""

import shlex
from typing import Any, NamedTuple, cast

from sqlalchemy import ColumnElement, Select, select

from siteops_core.base.context import Context
from siteops_core.base.paging import on_page
from siteops_core.sites.models import PRODUCTION, Environment, Site, SiteStatus
from siteops_core.sites.replies import Target

IN_USE = select(Environment.environment_id).join(Site).where(Site.status == SiteStatus.ACTIVE).correlate(None)
IN_PRODUCTION = IN_USE.where(Environment.environment == PRODUCTION)


class Place(NamedTuple):
    environment_id: int
    site_id: int
    name: str
    site_slug: str
    environment: str
    home_url: str
    address: str
    username: str
    port: int
    home_directory: str
    core: str

    @property
    def target(self) -> Target:
        return cast(Target, {name: getattr(self, name) for name in Target.__annotations__})

    @property
    def label(self) -> str:
        return f"{self.name} ({self.environment})"

    @property
    def ssh(self) -> str:
        """What follows `ssh` on a command line."""
        return f"{shlex.quote(f'{self.username}@{self.address}')} -p {self.port}" if self.address else ""


def places(ctx: Context, *conditions: ColumnElement[bool]) -> dict[int, Place]:
    """By environment id, in the order of the sites' names."""
    return _read(ctx, _in_order(*conditions))


def places_on_page(ctx: Context, *conditions: ColumnElement[bool]) -> dict[int, Place]:
    """For a reply that has one item for each."""
    return _read(ctx, on_page(ctx, _in_order(*conditions)))


def _in_order(*conditions: ColumnElement[bool]) -> Select[*tuple[Any, ...]]:
    of_site = {"name": Site.name, "site_slug": Site.site}
    columns = (of_site[name] if name in of_site else getattr(Environment, name) for name in Place._fields)
    return IN_USE.with_only_columns(*columns).where(*conditions).order_by(Site.sort_name, Environment.environment_id)


def _read(ctx: Context, wanted: Select[*tuple[Any, ...]]) -> dict[int, Place]:
    return {row[0]: Place._make(row) for row in ctx.db.connection().execute(wanted).all()}

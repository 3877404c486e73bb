"""The environments of active sites, as the fleet's reports name them."""

import shlex
from typing import NamedTuple, cast

from sqlalchemy import ColumnElement, select

from siteops_core.base.context import Context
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
    of_site = {"name": Site.name, "site_slug": Site.site}
    columns = (of_site[name] if name in of_site else getattr(Environment, name) for name in Place._fields)
    rows = ctx.db.connection().execute(IN_USE.with_only_columns(*columns).where(*conditions)).all()
    return {row[0]: Place._make(row) for row in sorted(rows, key=lambda row: (row[2].lower(), row[0]))}

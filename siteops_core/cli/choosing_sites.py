"""How a command's arguments name sites."""

import re

import click
from sqlalchemy import select

from siteops_core.base.context import Context
from siteops_core.cli.terminal import printable
from siteops_core.sites.models import Site


def site_named(ctx: Context, name: str) -> Site:
    """By id or slug, or else by a name that only one site has."""
    exact = Site.site_id == int(name) if re.fullmatch(r"[0-9]{1,15}", name) else Site.site == name.lower()
    for condition in (exact, Site.name == name):
        if len(found := ctx.db.scalars(select(Site).where(condition).limit(2)).all()) == 1:
            return found[0]
    raise click.ClickException(f"There is no single site {printable(name)}. Give its slug or its id.")

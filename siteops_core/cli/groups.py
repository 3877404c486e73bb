"""The command groups, and how a refusal reaches the terminal."""

from typing import Any

import click
from pydantic import ValidationError
from sqlalchemy.exc import OperationalError

from siteops_core.base.errors import Problem, SetupError, invalid_input
from siteops_core.cli.terminal import printable
from siteops_core.sdk import ProviderError, SiteError


class Root(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (Problem, SetupError, SiteError, ProviderError) as error:
            raise click.ClickException(printable(str(error))) from None
        except ValidationError as error:
            raise click.ClickException(invalid_input(error).message) from None
        except OperationalError as error:
            raise click.ClickException(f"The database cannot be used: {error.orig}") from None


@click.group(cls=Root, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="siteops")
def siteops() -> None:
    """Run a fleet of WordPress sites. Settings are SITEOPS_* variables, or siteops.toml."""


@siteops.group()
def user() -> None:
    """Users."""


@siteops.group()
def site() -> None:
    """Sites."""


@siteops.group()
def keys() -> None:
    """The SSH keys that workers log in with."""


@siteops.group()
def providers() -> None:
    """Provider plugins."""


@siteops.group()
def tasks() -> None:
    """Recurring tasks."""


@siteops.group()
def ingest() -> None:
    """Store what another tool has read from a site."""

from typing import Any

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.schemas import Done
from siteops_core.base.web.endpoints import endpoint
from siteops_core.organization.accounts.defaults import Defaults
from siteops_core.organization.configuration.changing import (
    change_defaults,
    editable_configuration,
    editable_defaults,
    merge_configuration,
    replace_configuration,
)
from siteops_core.organization.configuration.reading import global_defaults, shown_configuration
from siteops_core.organization.configuration.schemas import Configuration, ConfigurationChange


@endpoint("GET", "/configurations", needs=Right.LOGIN, versioned=editable_configuration)
def get_configuration(ctx: Context) -> dict[str, Any]:
    """The configuration. Only an administrator gets more than branding, plans and prices."""
    return shown_configuration(ctx)


@endpoint("POST", "/configurations", needs=Right.ADMIN, versioned=editable_configuration)
def change_configuration(ctx: Context, body: ConfigurationChange) -> dict[str, Any]:
    """Change the configuration. What is left out stays."""
    merge_configuration(ctx, body.configurations)
    return shown_configuration(ctx)


@endpoint("PUT", "/configurations/global", needs=Right.ADMIN, versioned=editable_configuration)
def put_configuration(ctx: Context, body: Configuration) -> Done:
    """Replace the configuration. Keys that are left out go back to their defaults."""
    replace_configuration(ctx, body)
    return Done()


@endpoint("GET", "/defaults", needs=Right.ADMIN, versioned=editable_defaults)
def get_global_defaults(ctx: Context) -> Defaults:
    """The defaults for every new site."""
    return global_defaults(ctx)


@endpoint("PUT", "/defaults/global", needs=Right.ADMIN, versioned=editable_defaults)
def put_global_defaults(ctx: Context, body: Defaults) -> Done:
    """Change the defaults for every new site. What is left out stays."""
    change_defaults(ctx, body)
    return Done()

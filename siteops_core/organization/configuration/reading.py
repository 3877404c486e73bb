"""The configuration and the global defaults, as other features read them."""

from typing import Any

import nh3
from markdown_it import MarkdownIt

from siteops_core.base.context import Context
from siteops_core.base.stored_values import stored_value
from siteops_core.organization.accounts.defaults import Defaults
from siteops_core.organization.configuration.keyring import main_key
from siteops_core.organization.configuration.schemas import Configuration, SharedConfiguration


def configuration(ctx: Context) -> Configuration:
    return Configuration.model_validate(stored_value(ctx, "configuration") or {})


def global_defaults(ctx: Context) -> Defaults:
    return Defaults.model_validate(stored_value(ctx, "defaults") or {})


def shown_configuration(ctx: Context) -> dict[str, Any]:
    """All of it for an administrator or an ingest client, and for anyone else only the shared part."""
    whole = configuration(ctx)
    shown = whole.model_dump(mode="json", include=None if ctx.caller.is_admin else {*SharedConfiguration.model_fields})
    shown["dns_introduction_html"] = whole.dns_introduction and nh3.clean(MarkdownIt().render(whole.dns_introduction))
    if ctx.caller.is_admin:
        key = main_key(ctx)
        shown["default_key"] = str(key.key_id) if key else ""
    return shown

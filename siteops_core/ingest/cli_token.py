"""The secret that ingest clients share with the service."""

from siteops_core.base.context import Context
from siteops_core.base.secrets import same_secret
from siteops_core.base.stored_values import stored_value


def cli_token(ctx: Context) -> str:
    return ctx.settings.cli_token.get_secret_value() or stored_value(ctx, "cli_token")


def is_cli_token(ctx: Context, given: object) -> bool:
    return isinstance(given, str) and same_secret(given, cli_token(ctx))

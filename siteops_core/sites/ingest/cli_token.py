"""The secret that ingest clients share with the service."""

from datetime import timedelta

from pyramid.request import Request

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.secrets import same_secret
from siteops_core.base.signing import sign, signed_value
from siteops_core.base.stored_values import stored_value
from siteops_core.organization.users.throttle import Limit, network_of

UNGUESSABLE_LENGTH = 32
WORKER_HEADER = "X-SiteOps-Worker"


def cli_token(ctx: Context) -> str:
    return ctx.settings.cli_token.get_secret_value() or stored_value(ctx, "cli_token")


def worker_pass(ctx: Context) -> str:
    """Exempts our own workers from the throttle, as they may share their address with a stranger."""
    return sign(ctx, "worker", True, until=now() + timedelta(hours=1))


def is_cli_token(ctx: Context, request: Request, given: object) -> bool:
    """An address that keeps guessing is refused. A long token cannot be guessed, so the right one always passes."""
    if not (given and isinstance(given, str)):
        return False
    is_right = same_secret(given, cli_token(ctx))
    if is_right and len(given) >= UNGUESSABLE_LENGTH:
        return True
    if WORKER_HEADER in request.headers and signed_value(ctx, "worker", request.headers[WORKER_HEADER]):
        return is_right
    guesses = Limit(f"CLI token from {network_of(ctx)}", 30)
    guesses.refuse_if_reached(ctx)
    if not is_right:
        ctx.afterwards(guesses.count)
    return is_right

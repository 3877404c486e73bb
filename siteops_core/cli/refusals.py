"""How a refusal reaches the terminal."""

from pydantic import ValidationError
from sqlalchemy.exc import OperationalError

from siteops_core.base.errors import Problem, SetupError, invalid_input
from siteops_core.cli.terminal import printable
from siteops_core.sdk import ProviderError, Refusal, SiteError


def message_of(error: Exception) -> str | None:
    """None for a fault of our own, which deserves its traceback."""
    match error:
        case Problem() | SetupError() | SiteError() | ProviderError() | Refusal():
            return printable(error)
        case ValidationError():
            return invalid_input(error).message
        case OperationalError():
            return f"The database cannot be used: {error.orig}"
    return None

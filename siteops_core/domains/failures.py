"""Gives a vendor's failure the code that the route promises, and words that a customer can read."""

from collections.abc import Iterator
from contextlib import contextmanager

from siteops_core.base.errors import Problem
from siteops_core.base.web.replies import provider_problem
from siteops_core.sdk import NotSupported, ProviderError, RateLimited, VendorRefused


def in_words(error: Exception) -> str:
    """Without the driver's slug."""
    return str(error).removeprefix(f"{error.provider}: ") if isinstance(error, ProviderError) else str(error)


@contextmanager
def failing_as(code: str, status: int | None = None) -> Iterator[None]:
    """Without `status`, a refusal is 400 and any other failure 502."""
    try:
        yield
    except (NotSupported, RateLimited) as error:
        known = provider_problem(error)
        raise Problem(in_words(error), code=known.code, status=known.status, headers=known.headers) from error
    except ProviderError as error:
        usual = 400 if isinstance(error, VendorRefused) else 502
        raise Problem(in_words(error), code=code, status=status or usual, errors=[str(error)]) from error

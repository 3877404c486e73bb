"""Gives a vendor's failure the code that the route promises."""

from collections.abc import Iterator
from contextlib import contextmanager

from siteops_core.base.errors import Problem
from siteops_core.sdk import NotSupported, ProviderError, RateLimited, VendorRefused


@contextmanager
def failing_as(code: str, status: int | None = None) -> Iterator[None]:
    """Without `status`, a refusal is 400 and any other failure 502."""
    try:
        yield
    except (NotSupported, RateLimited):
        raise
    except ProviderError as error:
        usual = 400 if isinstance(error, VendorRefused) else 502
        raise Problem(str(error), code=code, status=status or usual, errors=[str(error)]) from error

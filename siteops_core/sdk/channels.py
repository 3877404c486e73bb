"""Chats and pagers that alerts are sent to."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from siteops_core.sdk.drivers import Driver, ability

Post = Callable[[str, Mapping[str, object]], None]
"""Posts JSON to a URL under the address rule, or raises a `ProviderError`."""


@dataclass(frozen=True, kw_only=True)
class Notice:
    """Its texts may have come from a site, so they must stay plain text."""

    title: str
    lines: Sequence[str]
    severity: str
    """`critical`, `high`, `medium` or `low`."""
    is_cleared: bool = False
    url: str = ""


class Channels(Driver):
    """Sends notices to an address that a user has entered."""

    kind = "channels"

    @ability
    def check_address(self, address: str, *, is_trusted: bool) -> None:
        """Raise `VendorRefused` for one that is unusable or, unless trusted, might lead to a private host."""
        raise NotImplementedError

    @ability
    def send(self, address: str, notice: Notice, post: Post) -> None:
        """Raise a `ProviderError` unless it was taken. It is then sent again later."""
        raise NotImplementedError

"""Lists of addresses that browsers warn about."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from siteops_core.sdk.drivers import Driver, ability


@dataclass(frozen=True, kw_only=True)
class Listing:
    threat_types: Sequence[str]
    """The lists that hold the address, in the vendor's words."""
    expires_at: datetime | None = None
    """When the answer must no longer be relied on."""


class ThreatLists(Driver):
    """Says whether an address is known to be dangerous."""

    kind = "web_risk"

    @ability
    def look_up(self, url: str, lists: Sequence[str] = ()) -> Listing | None:
        """Search these lists, or else all. None means "not listed", so a failure must raise an error."""
        raise NotImplementedError

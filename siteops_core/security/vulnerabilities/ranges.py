"""Whether a version lies in a range."""

import re
from functools import lru_cache
from typing import NamedTuple

from siteops_core.wordpress.versions import VersionKey, version_key

_NUMBERS = re.compile(r"[vV]?([0-9]+(?:\.[0-9]+)*)(.*)", re.DOTALL)
_PADDED_TO = 6


@lru_cache(maxsize=50_000)
def release_key(version: str) -> VersionKey | None:
    """PHP's order, except that 2.4 is 2.4.0, as the feeds mean it. None for what is not a version at all."""
    if not (parts := _NUMBERS.fullmatch(version.strip())):
        return None
    return version_key(parts[1] + ".0" * (_PADDED_TO - 1 - parts[1].count(".")) + parts[2])


class Range(NamedTuple):
    lowest: str | None = None
    includes_lowest: bool = True
    highest: str | None = None
    includes_highest: bool = True

    def holds(self, version: str) -> bool | None:
        """None if that cannot be told."""
        key = release_key(version)
        if self.highest is not None:
            if key is None or (end := release_key(self.highest)) is None:
                return True if version == self.highest and self.includes_highest else None
            if key > end or (key == end and not self.includes_highest):
                return False
        if self.lowest is not None:
            if key is None or (end := release_key(self.lowest)) is None:
                return None
            return key > end or (key == end and self.includes_lowest)
        return True

"""Versions in the order of PHP's `version_compare`, which is the order WordPress uses.

PHP contradicts itself on a few inputs (`1.` is older than `1.`, and `#` equals every number). Here the order is total.
"""

import re

VersionKey = tuple[tuple[int, int], ...]

_UNKNOWN_WORD = -1
_NUMBER = 4
_WORDS = (("dev", 0), ("a", 1), ("b", 2), ("RC", 3), ("rc", 3), ("#", _NUMBER), ("p", 5))
# The end of a version sorts after a pre-release word, and before a further number or a patch level.
_END = (_NUMBER, -1)
_LARGEST_NUMBER = 2**63 - 1


def version_key(version: str | None) -> VersionKey:
    """A sort key. No version at all comes first."""
    return (*map(_rank, _parts(version)), _END) if version else ()


def compare(a: str | None, b: str | None) -> int:
    """-1 when `a` is older than `b`, 0 when they are equal, 1 when it is newer."""
    key_a, key_b = version_key(a), version_key(b)
    return (key_a > key_b) - (key_a < key_b)


def _parts(version: str) -> list[str]:
    text = version.encode(errors="replace").decode("latin-1")
    # As in PHP, the first character is always kept, and so is a stray one that follows a digit.
    rest = re.sub(r"[-_+]|(?<![0-9])[^0-9A-Za-z]", ".", text)[1:]
    dotted = re.sub(r"(?<=[0-9])(?=[^0-9])|(?<=[^0-9])(?=[0-9])", ".", text[0] + rest)
    return re.split(r"\.+", dotted)


def _rank(part: str) -> tuple[int, int]:
    if part.isascii() and part.isdigit():
        return _NUMBER, min(int(part.lstrip("0")[:20] or 0), _LARGEST_NUMBER)
    return next((rank for word, rank in _WORDS if part.startswith(word)), _UNKNOWN_WORD), 0

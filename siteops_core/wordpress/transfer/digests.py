"""Sixteen bytes for each row that people would miss, to tell which have changed. `remote/digests.php` makes them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from siteops_core.sdk import SiteConnection, SiteError
from siteops_core.wordpress.transfer.dumping import DATABASE
from siteops_core.wordpress.transfer.frames import REMOTE, BadAnswer, stream_php

DIGESTS = (*DATABASE, REMOTE / "digests.php")
SIZE = 16
MOST_ROWS = 50_000_000


@dataclass
class Digests:
    tables: dict[str, bytearray] = field(default_factory=dict)
    """By their names without the prefix. A table that is only a cache, a log or the like is missing."""
    is_unused: bool = False
    """It has no post, comment or user but those that installing WordPress makes."""

    def fingerprints(self, prefix: str) -> dict[str, str]:
        return {
            prefix + name: f"{len(rows) // SIZE}:{sum(int.from_bytes(row[-7:]) for row in rows_of(rows))}"
            for name, rows in self.tables.items()
        }


def rows_of(table: bytes | bytearray) -> Iterator[bytes]:
    return (bytes(table[start : start + SIZE]) for start in range(0, len(table), SIZE))


def key_of(row: bytes) -> bytes:
    return row[1:8]


def is_order(row: bytes) -> bool:
    return row[0] == 1


def read_digests(connection: SiteConnection, staged: Mapping[str, str] | None = None) -> Digests:
    """Of the live tables with the site's prefix, or of `staged` ones."""
    digests, size = Digests(), 0

    def receive(kind: bytes, body: bytes) -> None:
        nonlocal size
        size += len(body) + SIZE
        if size > MOST_ROWS * SIZE:
            raise SiteError(f"The database has more than {MOST_ROWS:,} rows, which is too many to compare.")
        if kind == b"T":
            digests.tables[body[:256].decode(errors="replace")] = bytearray()
        elif digests.tables and not len(body) % SIZE:
            digests.tables[next(reversed(digests.tables))] += body
        else:
            raise BadAnswer("hashes of no table")

    arguments = {"tables": None if staged is None else list(staged.items())}
    result = stream_php(connection, REMOTE / "send_digests.php", arguments, includes=DIGESTS, receive=receive)
    digests.is_unused = result is True
    return digests

"""Fetches files from a site, to be looked at on the worker."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

from pydantic import Base64Bytes, BaseModel, Field

from siteops_core.sdk import SiteConnection
from siteops_core.wordpress.php import run_php
from siteops_core.wordpress.results import checked

REMOTE = Path(__file__).parent / "remote"
LOCATING = REMOTE / "locating.php"
LARGEST_FILE = 2 * 1024 * 1024
_BATCH_BYTES, _BATCH_FILES = 8 * 1024 * 1024, 2_000


class ReadFile(BaseModel):
    size: int
    mode: int
    content: Base64Bytes
    """Of a file over `LARGEST_FILE`, its two ends."""

    @property
    def is_whole(self) -> bool:
        return self.size <= LARGEST_FILE


class _Batch(BaseModel):
    files: Annotated[list[ReadFile | None], Field(min_length=1)]


def read_files(
    connection: SiteConnection, files: Sequence[str], largest: int = LARGEST_FILE
) -> Iterator[ReadFile | None]:
    """By names as in the usual layout. In the same order, with None for one that cannot be read."""
    done = 0
    while asked := files[done : done + _BATCH_FILES]:
        arguments = {"files": asked, "room": _BATCH_BYTES, "largest": largest}
        limit = 2 * (_BATCH_BYTES + largest)
        reply = run_php(connection, REMOTE / "read.php", arguments, includes=[LOCATING], output_limit=limit)
        batch = checked(_Batch, reply).files[: len(asked)]
        done += len(batch)
        yield from batch

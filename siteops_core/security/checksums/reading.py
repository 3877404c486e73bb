"""Fetches files from a site, to be looked at on the worker."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from pydantic import Base64Bytes, BaseModel, Field

from siteops_core.sdk import SiteConnection
from siteops_core.wordpress.php import run_php
from siteops_core.wordpress.results import checked

REMOTE = Path(__file__).parent / "remote"
LARGEST_FILE = 2 * 1024 * 1024
_BATCH_BYTES, _BATCH_FILES = 8 * 1024 * 1024, 2_000


class Area(StrEnum):
    """The folder that a path starts at, as PHP's `folders()` names it."""

    ROOT = "root"
    CONTENT = "content"
    PLUGINS = "plugins"
    MU_PLUGINS = "mu_plugins"


class ReadFile(BaseModel):
    size: int
    content: Base64Bytes
    """Of a file over `LARGEST_FILE`, its two ends."""

    @property
    def is_whole(self) -> bool:
        return self.size <= LARGEST_FILE


class _Batch(BaseModel):
    files: Annotated[list[ReadFile | None], Field(min_length=1)]


def read_files(connection: SiteConnection, files: Sequence[tuple[Area, str]]) -> Iterator[ReadFile | None]:
    """In the same order, with None for one that cannot be read. A batch is fetched only when it is reached."""
    done = 0
    while asked := files[done : done + _BATCH_FILES]:
        arguments = {"files": asked, "room": _BATCH_BYTES, "largest": LARGEST_FILE}
        reply = run_php(connection, REMOTE / "read.php", arguments, output_limit=2 * (_BATCH_BYTES + LARGEST_FILE))
        batch = checked(_Batch, reply).files[: len(asked)]
        done += len(batch)
        yield from batch

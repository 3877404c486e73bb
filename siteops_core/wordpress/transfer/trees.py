"""What describes a tree of files, on a site or on the worker."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from siteops_core.sdk import SiteError
from siteops_core.wordpress.text import decode_name, encode_name

DEEPEST = 128
DISK_RESERVE = 256 * 1024 * 1024
"""A transfer leaves this much of the worker's disk free, so that its own database can still be written."""


@dataclass(frozen=True)
class Selection:
    """Paths below a folder, each with all that it holds. `remote/list.php` applies the same rule."""

    include: tuple[str, ...] = ("",)
    """Literal paths. The empty one is everything."""
    exclude: tuple[str, ...] = ()
    """Literal paths."""
    exclude_names: tuple[str, ...] = ()
    """Shell patterns, such as `*.log`, for a name at any depth."""

    def __post_init__(self) -> None:
        for path in (*self.include, *self.exclude):
            if path and not is_safe(path):
                raise SiteError(f"{path!r} is not a path inside the site. Give it with no leading slash and no '..'.")

    def holds(self, path: str) -> bool:
        if not any(is_within(path, top) for top in self.include) or any(is_within(path, top) for top in self.exclude):
            return False
        return not any(fnmatchcase(name, pattern) for pattern in self.exclude_names for name in path.split("/"))

    def leads_to(self, path: str) -> bool:
        """Whether it is a folder on the way to an included path."""
        return any(top.startswith(f"{path}/") for top in self.include)


EVERYTHING = Selection()


class File(NamedTuple):
    size: int
    mode: int
    mtime: int
    sha256: str


@dataclass
class Manifest:
    """A tree as it was on the site. What lay behind a link is listed under the link's own path."""

    files: dict[str, File] = field(default_factory=dict)
    folders: dict[str, int] = field(default_factory=dict)
    """With their modes, each before its contents."""
    links: dict[str, str] = field(default_factory=dict)
    """With their targets. One that is neither a file nor a folder led nowhere, or in a loop."""
    unreadable: list[str] = field(default_factory=list)

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files.values())


def is_safe(path: str) -> bool:
    names = path.split("/")
    return len(names) <= DEEPEST and "\0" not in path and not any(name in ("", ".", "..") for name in names)


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(f"{folder}/")


def parent_of(path: str) -> str:
    return path.rpartition("/")[0]


def ancestors_of(path: str) -> Iterator[str]:
    while path := parent_of(path):
        yield path


def local_path(tree: Path, path: str) -> Path:
    """Where a site's path lies in a local tree."""
    if not is_safe(path):
        raise SiteError(f"{path!r} is not a path inside the site.")
    return tree / os.fsdecode(decode_name(path))


def walk(tree: Path, prefix: str = "") -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Every entry, a folder before its contents, following no link. The caller may delete what it is handed."""
    with os.scandir(tree) as found:
        entries = sorted(found, key=lambda entry: entry.name)
    for entry in entries:
        path = prefix + encode_name(os.fsencode(entry.name))
        yield path, entry
        if entry.is_dir(follow_symlinks=False) and os.path.lexists(entry):
            yield from walk(Path(entry), f"{path}/")


def sha256_of(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


class DiskBudget:
    """Stops a transfer before it fills the disk, whatever sizes the site had announced."""

    _LOOK_EVERY = 32 * 1024 * 1024

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._unchecked = 0

    def require(self, size: int) -> None:
        free = shutil.disk_usage(self._folder).free
        if size + DISK_RESERVE > free:
            needed = size + DISK_RESERVE
            raise SiteError(f"The worker's disk has {free:,} bytes free, and this needs {needed:,}. Make room on it.")

    def spend(self, size: int) -> None:
        self._unchecked += size
        if self._unchecked > self._LOOK_EVERY:
            self._unchecked = 0
            self.require(size)


@contextmanager
def on_local_disk() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SiteError(f"The worker could not use its own disk: {error.strerror or error}.") from error

"""What describes a tree of files, on a site or on the worker."""

import hashlib
import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from fnmatch import translate
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from siteops_core.base.scratch import DISK_RESERVE, no_room, scratch_around
from siteops_core.sdk import SiteError
from siteops_core.wordpress.text import decode_name, encode_name

DEEPEST = 128
_NO_NAMES = frozenset(("", ".", ".."))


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
        return _rule_of(self)(path)

    def leads_to(self, path: str) -> bool:
        """Whether it is a folder on the way to an included path."""
        return any(top.startswith(f"{path}/") for top in self.include)


EVERYTHING = Selection()


@lru_cache(maxsize=64)
def _rule_of(selection: Selection) -> Callable[[str], bool]:
    """It is asked about every file of a site."""
    is_included, is_excluded = (
        re.compile("|".join(top and rf"{re.escape(top)}(?:/|\Z)" for top in tops) if tops else "(?!)").match
        for tops in (selection.include, selection.exclude)
    )
    is_named = re.compile("|".join(map(translate, selection.exclude_names))).match

    def holds(path: str) -> bool:
        if not is_included(path) or is_excluded(path):
            return False
        return not (selection.exclude_names and any(map(is_named, path.split("/"))))

    return holds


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
    excluded: list[str] = field(default_factory=list)
    """Those of the selection's `exclude` that were there."""

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files.values())


def is_safe(path: str) -> bool:
    names = path.split("/")
    return len(names) <= DEEPEST and "\0" not in path and _NO_NAMES.isdisjoint(names)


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

    _LOOK_EVERY = 8 * 1024 * 1024

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._left = 0

    def require(self, size: int) -> None:
        """In a scratch folder this claims the room, and may wait for other tasks to give it back."""
        if scratch := scratch_around(self._folder):
            scratch.claim(size)
        elif size + DISK_RESERVE > (free := shutil.disk_usage(self._folder).free):
            raise no_room(size, free)
        self._left += size

    def spend(self, size: int) -> None:
        self._left -= size
        if self._left < -self._LOOK_EVERY:
            self.require(-self._left)


@contextmanager
def on_local_disk() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SiteError(f"The worker could not use its own disk: {error.strerror or error}.") from error

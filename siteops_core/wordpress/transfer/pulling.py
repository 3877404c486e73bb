"""Fetching a site's files into a scratch tree on the worker, which holds plain files and folders and never a link.

A file that the worker already has elsewhere, as in a backup, does not cross the wire again.
"""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, NamedTuple

from siteops_core.sdk import SiteConnection, SiteError
from siteops_core.wordpress.text import decode_name
from siteops_core.wordpress.transfer.frames import REMOTE, BadAnswer, Frame, stream_php
from siteops_core.wordpress.transfer.layout import Layout
from siteops_core.wordpress.transfer.listing import Listing, list_folder
from siteops_core.wordpress.transfer.trees import (
    EVERYTHING,
    DiskBudget,
    File,
    Manifest,
    Selection,
    on_local_disk,
    parent_of,
)

Progress = Callable[[int, int], None]
"""Is told the bytes done and the bytes in all."""


class Known(NamedTuple):
    """A file as it was last seen. While its stamp is the same, so is the file. Otherwise the site hashes it."""

    stamp: str
    digest: str
    """Its SHA-256, or its id in git."""
    size: int | None = None
    mtime: int | None = None
    """A file whose size or time differs from one that is given here is fetched, whatever its hash."""


@dataclass(frozen=True)
class Pulled:
    manifest: Manifest
    """A file that was not fetched has its known digest."""
    stamps: dict[str, str]
    fetched: set[str]
    bytes_moved: int


def pull(
    connection: SiteConnection,
    folder: str,
    tree: Path,
    selection: Selection = EVERYTHING,
    *,
    known: Mapping[str, Known] | None = None,
    may_be_missing: bool = False,
    progress: Progress | None = None,
) -> Pulled:
    """Fetch the selection of `folder`, which is absolute or starts at the home folder.

    With `known`, the tree gets only the files that differ from it, and the folders that lead to them.
    """
    listing = list_folder(connection, folder, selection, hashes=False)
    if not (listing.exists or may_be_missing):
        raise SiteError(f"{folder} is not a folder on the site.")
    wanted = _wanted(listing, known or {})
    with on_local_disk():
        tree.mkdir(parents=True, exist_ok=True)
        with closing(_Receiver(tree, listing, wanted, progress)) as receiver:
            if known is None:
                make_folders(tree, listing, listing.folders)
            if wanted:
                arguments = {"folder": folder}
                stream_php(connection, REMOTE / "send.php", arguments, send=receiver.requests(), receive=receiver.take)
            receiver.check_complete()
    manifest = Manifest(listing.files, listing.folders, listing.links, listing.unreadable, listing.excluded)
    return Pulled(manifest, listing.stamps, receiver.fetched, receiver.bytes_moved)


def pull_site(
    connection: SiteConnection,
    layout: Layout,
    trees: Path,
    *,
    exclude: tuple[str, ...] = (),
    exclude_names: tuple[str, ...] = (),
    progress: Progress | None = None,
) -> dict[str, Pulled]:
    """Fetch each of `layout.parts` into the folder of its name. `exclude` holds absolute paths."""
    return {
        name: pull(
            connection,
            part.folder,
            trees / name,
            part.selection(exclude, exclude_names),
            may_be_missing=name in ("mu_plugins", "uploads"),
            progress=progress,
        )
        for name, part in layout.parts.items()
    }


def local_mode(mode: int, *, is_folder: bool = False) -> int:
    """The worker must be able to read and delete its own copy."""
    return mode & 0o777 | (0o700 if is_folder else 0o600)


def make_folders(tree: Path, manifest: Manifest, paths: Iterable[str]) -> None:
    """These of the manifest's folders, and those that lead to them."""
    for path in filter(None, paths):
        if not (folder := tree / os.fsdecode(decode_name(path))).is_dir():
            make_folders(tree, manifest, [parent_of(path)])
            folder.mkdir()
            folder.chmod(local_mode(manifest.folders[path], is_folder=True))


def create(tree: Path, path: str) -> BinaryIO:
    """For a path from a listing, which has been checked. pathlib would double the cost of a small file."""
    return open(b"%b/%b" % (bytes(tree), decode_name(path)), "wb", buffering=0)  # noqa: PTH123


def finish(local: BinaryIO, file: File) -> None:
    with local:
        os.fchmod(local.fileno(), local_mode(file.mode))
        os.utime(local.fileno(), (file.mtime, file.mtime))


def _wanted(listing: Listing, known: Mapping[str, Known]) -> list[tuple[str, str]]:
    """The files to ask for, each with the digest that would spare it the journey."""
    wanted = []
    for path, file in listing.files.items():
        was = known.get(path)
        if was is None or was.size not in (None, file.size) or was.mtime not in (None, file.mtime):
            wanted.append((path, ""))
            continue
        listing.files[path] = File(file.size, file.mode, file.mtime, was.digest)
        if not was.stamp or was.stamp != listing.stamps[path]:
            wanted.append((path, was.digest))
    return wanted


class _Receiver:
    """The site answers in the order asked and never names a file, so it cannot choose where one is written."""

    def __init__(self, tree: Path, listing: Listing, wanted: list[tuple[str, str]], progress: Progress | None) -> None:
        self.bytes_moved = 0
        self.fetched: set[str] = set()
        self._tree, self._listing, self._wanted, self._progress = tree, listing, wanted, progress
        self._total = sum(listing.files[path].size for path, digest in wanted if not digest)
        self._answered = 0
        self._file: BinaryIO | None = None
        self._digest = hashlib.sha256()
        self._budget = DiskBudget(tree)
        self._budget.require(self._total)

    def requests(self) -> Iterator[Frame]:
        for start in range(0, len(self._wanted), 500):
            yield b"R", json.dumps(self._wanted[start : start + 500]).encode()

    def take(self, kind: bytes, body: bytes) -> None:
        if self._answered == len(self._wanted):
            raise BadAnswer("more files than were asked for")
        path, digest = self._wanted[self._answered]
        if kind == b"D":
            self._write(path, body)
            return
        self._answered += 1
        if kind == b"E":
            self._keep(path, body)
        elif kind in (b"G", b"U"):
            del self._listing.files[path], self._listing.stamps[path]
            if kind == b"U":
                self._listing.unreadable.append(path)
        elif not (kind == b"S" and digest):
            raise BadAnswer("an unknown kind of answer")
        self.close()

    def check_complete(self) -> None:
        if self._answered != len(self._wanted):
            raise BadAnswer("fewer files than were asked for")

    def close(self) -> None:
        """Drop a file that is not whole."""
        if self._file:
            self._file.close()
            Path(os.fsdecode(self._file.name)).unlink()
        self._file, self._digest = None, hashlib.sha256()

    def _write(self, path: str, data: bytes) -> BinaryIO:
        self._budget.spend(len(data))
        if self._file is None:
            try:
                self._file = create(self._tree, path)
            except FileNotFoundError:
                make_folders(self._tree, self._listing, [parent_of(path)])
                self._file = create(self._tree, path)
        self._digest.update(data)
        self.bytes_moved += len(data)
        if self._progress and data:
            self._progress(self.bytes_moved, max(self._total, self.bytes_moved))
        while data:
            data = data[self._file.write(data) :]
        return self._file

    def _keep(self, path: str, sha256: bytes) -> None:
        local, listed = self._write(path, b""), self._listing.files[path]
        if self._digest.hexdigest().encode() != sha256:
            raise SiteError(f"{path} was damaged on its way from the site. Try again.")
        self._listing.files[path] = file = File(local.tell(), listed.mode, listed.mtime, sha256.decode())
        self._file = None
        finish(local, file)
        self.fetched.add(path)

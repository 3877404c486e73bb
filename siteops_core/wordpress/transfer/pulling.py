"""Mirroring a site's folders on the worker. Only changed files cross the wire.

A mirror holds plain files and folders, and never a link. Beside it, `NAME.json` remembers what each file looked like
on both sides. That is only a shortcut: a file that either side has touched since is compared by its hash, so a mirror
that was interrupted or edited mends itself. One pull at a time may use a mirror.
"""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, NamedTuple

from siteops_core.sdk import SiteConnection, SiteError
from siteops_core.wordpress.transfer.frames import REMOTE, BadAnswer, Frame, stream_php
from siteops_core.wordpress.transfer.layout import Layout
from siteops_core.wordpress.transfer.listing import Listing, list_folder
from siteops_core.wordpress.transfer.trees import (
    EVERYTHING,
    DiskBudget,
    Manifest,
    Selection,
    local_path,
    on_local_disk,
    sha256_of,
    walk,
)

Progress = Callable[[int, int], None]
"""Is told the bytes done and the bytes in all."""


@dataclass(frozen=True)
class Pulled:
    manifest: Manifest
    bytes_moved: int


class _Known(NamedTuple):
    stamp: str
    local_change: int
    sha256: str


def pull(
    connection: SiteConnection,
    folder: str,
    mirror: Path,
    selection: Selection = EVERYTHING,
    *,
    may_be_missing: bool = False,
    progress: Progress | None = None,
) -> Pulled:
    """Make `mirror` hold exactly the selection of `folder`, which is absolute or starts at the home folder."""
    listing = list_folder(connection, folder, selection, hashes=False)
    if not (listing.exists or may_be_missing):
        raise SiteError(f"{folder} is not a folder on the site.")
    with on_local_disk():
        mirror.mkdir(parents=True, exist_ok=True)
        notes = mirror.with_name(f"{mirror.name}.json")
        known = _tidy(mirror, listing, _read_notes(notes))
        wanted = [path for path, stamp in listing.stamps.items() if not (stamp and known.get(path, [""])[0] == stamp)]
        with closing(_Receiver(mirror, listing, known, wanted, progress)) as receiver:
            if wanted:
                arguments = {"folder": folder}
                stream_php(connection, REMOTE / "send.php", arguments, send=receiver.requests(), receive=receiver.take)
            receiver.check_complete()
        _settle(mirror, listing, known)
        notes.write_text(json.dumps(known))
    return Pulled(Manifest(listing.files, listing.folders, listing.links, listing.unreadable), receiver.bytes_moved)


def pull_site(
    connection: SiteConnection,
    layout: Layout,
    mirrors: Path,
    *,
    exclude: tuple[str, ...] = (),
    exclude_names: tuple[str, ...] = (),
    progress: Progress | None = None,
) -> dict[str, Pulled]:
    """Mirror each of `layout.parts` in the folder of its name. `exclude` holds absolute paths."""
    return {
        name: pull(
            connection,
            part.folder,
            mirrors / name,
            part.selection(exclude, exclude_names),
            may_be_missing=name in ("mu_plugins", "uploads"),
            progress=progress,
        )
        for name, part in layout.parts.items()
    }


def _read_notes(notes: Path) -> dict[str, _Known]:
    try:
        return {path: _Known(*values) for path, values in json.loads(notes.read_bytes()).items()}
    except (FileNotFoundError, ValueError, TypeError):
        return {}


def _tidy(mirror: Path, listing: Listing, noted: dict[str, _Known]) -> dict[str, _Known]:
    """Give the mirror the listing's folders, remove what the site no longer has, and say what is left."""
    known = {}
    for path, entry in walk(mirror):
        if entry.is_dir(follow_symlinks=False):
            if path not in listing.folders:
                shutil.rmtree(entry)
        elif path not in listing.files or not entry.is_file(follow_symlinks=False):
            Path(entry).unlink()
        elif (note := noted.get(path)) and note.local_change == entry.stat().st_ctime_ns:
            known[path] = note
        else:
            known[path] = _Known("", 0, sha256_of(Path(entry)))
    for path, mode in listing.folders.items():
        folder = local_path(mirror, path)
        folder.mkdir(exist_ok=True)
        folder.chmod(mode & 0o777 | 0o700)
    return known


def _settle(mirror: Path, listing: Listing, known: dict[str, _Known]) -> None:
    for path, file in listing.files.items():
        note = known[path]
        if not note.local_change:
            local = local_path(mirror, path)
            local.chmod(file.mode & 0o777 | 0o600)
            os.utime(local, (file.mtime, file.mtime))
            status = local.stat()
            known[path] = _Known(listing.stamps[path], status.st_ctime_ns, note.sha256)
            file = file._replace(size=status.st_size)
        listing.files[path] = file._replace(sha256=note.sha256)


class _Receiver:
    """The site answers in the order asked and never names a file, so it cannot choose where one is written."""

    def __init__(
        self, mirror: Path, listing: Listing, known: dict[str, _Known], wanted: list[str], progress: Progress | None
    ) -> None:
        self.bytes_moved = 0
        self._mirror, self._listing, self._known, self._wanted = mirror, listing, known, wanted
        self._progress = progress
        self._total = sum(listing.files[path].size for path in wanted)
        self._answered = 0
        self._partial = mirror.with_name(f"{mirror.name}.partial")
        self._file: BinaryIO | None = None
        self._digest = hashlib.sha256()
        self._budget = DiskBudget(mirror)
        self._budget.require(sum(listing.files[path].size for path in wanted if path not in known))

    def requests(self) -> Iterator[Frame]:
        for start in range(0, len(self._wanted), 500):
            paths = self._wanted[start : start + 500]
            batch = [(path, self._known[path].sha256 if path in self._known else "") for path in paths]
            yield b"R", json.dumps(batch).encode()

    def take(self, kind: bytes, body: bytes) -> None:
        if self._answered == len(self._wanted):
            raise BadAnswer("more files than were asked for")
        if kind == b"D":
            self._write(body)
            return
        path = self._wanted[self._answered]
        self._answered += 1
        if kind == b"E":
            self._keep(path, body)
        elif kind == b"S" and path in self._known:
            self._known[path] = _Known("", 0, self._known[path].sha256)
        elif kind in (b"G", b"U"):
            local_path(self._mirror, path).unlink(missing_ok=True)
            del self._listing.files[path]
            self._known.pop(path, None)
            if kind == b"U":
                self._listing.unreadable.append(path)
        else:
            raise BadAnswer("an unknown kind of answer")
        if self._file:
            self.close()

    def check_complete(self) -> None:
        if self._answered != len(self._wanted):
            raise BadAnswer("fewer files than were asked for")

    def close(self) -> None:
        if self._file:
            self._file.close()
        self._partial.unlink(missing_ok=True)
        self._file, self._digest = None, hashlib.sha256()

    def _write(self, data: bytes) -> BinaryIO:
        self._budget.spend(len(data))
        self._file = self._file or self._partial.open("wb")
        self._file.write(data)
        self._digest.update(data)
        self.bytes_moved += len(data)
        if self._progress:
            self._progress(self.bytes_moved, max(self._total, self.bytes_moved))
        return self._file

    def _keep(self, path: str, sha256: bytes) -> None:
        self._write(b"").close()
        if self._digest.hexdigest().encode() != sha256:
            raise SiteError(f"{path} was damaged on its way from the site. Try again.")
        self._partial.replace(local_path(self._mirror, path))
        self._known[path] = _Known("", 0, self._digest.hexdigest())

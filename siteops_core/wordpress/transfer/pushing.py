"""Making chosen paths on a site equal to a local tree.

Changed files are first uploaded beside the site and checked, so a lost connection or a full disk changes nothing.
One short script then renames them into place, and takes every step back if one fails.

A link to a folder on the site stays a link: files are written behind it, and nothing is ever deleted there.
"""

import json
import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from siteops_core.sdk import SiteConnection, SiteError
from siteops_core.wordpress.transfer.frames import PIECE, REMOTE, Frame, stream_php
from siteops_core.wordpress.transfer.listing import list_folder
from siteops_core.wordpress.transfer.pulling import Progress
from siteops_core.wordpress.transfer.trees import (
    EVERYTHING,
    File,
    Manifest,
    Selection,
    ancestors_of,
    is_within,
    local_path,
    on_local_disk,
    sha256_of,
    walk,
)

STAGE = REMOTE / "stage.php"
APPLIER = REMOTE / "applier.php"


@dataclass
class Changes:
    """What a push does, in this order."""

    removed: list[str] = field(default_factory=list)
    folders: dict[str, int] = field(default_factory=dict)
    links: dict[str, str] = field(default_factory=dict)
    written: dict[str, File] = field(default_factory=dict)
    modes: dict[str, int] = field(default_factory=dict)
    left_behind_links: list[str] = field(default_factory=list)
    """Files that would have been removed, had they not been behind a link."""

    @property
    def paths(self) -> list[str]:
        return [*self.removed, *self.written]

    def __bool__(self) -> bool:
        return bool(self.removed or self.folders or self.links or self.written or self.modes)


@dataclass
class StagedFiles:
    """The changes to one folder. They can be narrowed until they are uploaded."""

    folder: str
    changes: Changes
    source: Manifest
    present: Manifest
    """As the folder was last seen. A cutover leaves a file that differs from this when its turn comes."""
    tree: Path
    token: str = ""

    def leave(self, paths: Iterable[str]) -> list[str]:
        """Take paths out of the changes. Returns those of them that are files or links on the site."""
        changes, present, left = self.changes, self.present, set(paths)
        changes.removed = [path for path in changes.removed if path not in left]
        changes.written = {path: file for path, file in changes.written.items() if path not in left}
        return sorted(path for path in left if path in present.files or path in present.links)

    def irreplaceable(self, tops: Sequence[str]) -> list[str]:
        """What would be removed or overwritten within these paths."""
        present, unreadable = self.present, set(self.present.unreadable)
        overwritten = (path for path in self.changes.written if path in present.files or path in unreadable)
        return [path for path in (*self.changes.removed, *overwritten) if any(is_within(path, top) for top in tops)]

    def upload(self, connection: SiteConnection, token: str, progress: Progress | None = None) -> None:
        """One upload at a time may wait in a folder."""
        self.token = token
        if self.changes:
            with on_local_disk():
                uploads = _uploads(self.tree, self.changes, progress)
                stream_php(connection, REMOTE / "receive.php", self.place, includes=[STAGE], send=uploads)

    @property
    def place(self) -> dict[str, str]:
        return {"folder": self.folder, "stage": self.token}

    def apply(self, connection: SiteConnection) -> None:
        """By itself, outside a cutover. Raises `ScriptFailed` with the code `unchanged` if it took everything back."""
        if self.changes:
            steps, includes = ((b"S", batch) for batch in self.steps()), [STAGE, APPLIER]
            stream_php(connection, REMOTE / "apply.php", self.place, includes=includes, send=steps, to_the_end=True)

    def steps(self, *, keeps_newer: bool = False) -> Iterator[bytes]:
        """In batches, for `remote/applier.php`."""
        changes, source = self.changes, self.source

        def known(path: str) -> str | None:
            return (file.sha256 if (file := self.present.files.get(path)) else "") if keeps_newer else None

        steps: list[tuple[object, ...]] = [("remove", path, known(path)) for path in changes.removed]
        for path in sorted({*changes.folders, *changes.links}):
            if path in changes.links:
                steps.append(("link", path, changes.links[path], path in source.folders, path in source.files))
            if path in changes.folders:
                steps.append(("folder", path))
        for number, (path, file) in enumerate(changes.written.items()):
            steps.append(("file", path, number, file.mode, file.mtime, path in source.links, known(path)))
        steps += [("mode", path, mode) for path, mode in reversed((changes.folders | changes.modes).items())]
        for start in range(0, len(steps), 500):
            yield json.dumps(steps[start : start + 500]).encode()


def compare_files(
    connection: SiteConnection,
    tree: Path,
    folder: str,
    selection: Selection = EVERYTHING,
    *,
    manifest: Manifest | None = None,
    make_links: bool = False,
) -> StagedFiles:
    """Find what would make the folder equal to `tree`. A selected path that `tree` lacks is removed.

    With the `manifest` of the pull that made `tree`, files are checked against it and get its modes and times; without
    one, a file keeps the mode that it has on the site. `make_links` brings back the manifest's links, which is right
    only on the site that it came from.
    """
    present = list_folder(connection, folder, selection, hashes=True)
    with on_local_disk():
        source = _read_tree(tree, selection, present) if manifest is None else _narrow(manifest, selection, make_links)
    return StagedFiles(folder, _compare(source, present, selection), source, present, tree)


@contextmanager
def uploaded(connection: SiteConnection, files: StagedFiles, steady: SiteConnection) -> Iterator[StagedFiles]:
    """For `apply`. `steady` is a connection that a cancel does not end, for cleaning up."""
    try:
        files.upload(connection, secrets.token_hex(16))
        yield files
    finally:
        with suppress(SiteError):  # The next push to this folder clears what is left.
            stream_php(steady, REMOTE / "discard.php", files.place, includes=[STAGE])


def _read_tree(tree: Path, selection: Selection, present: Manifest) -> Manifest:
    source = Manifest()
    for path, entry in walk(tree):
        if entry.is_dir(follow_symlinks=False) and (selection.holds(path) or selection.leads_to(path)):
            source.folders[path] = present.folders.get(path, 0o755)
        elif entry.is_file(follow_symlinks=False) and selection.holds(path):
            status = entry.stat()
            usual = 0o755 if status.st_mode & 0o100 else 0o644
            mode = present.files[path].mode if path in present.files else usual
            source.files[path] = File(status.st_size, mode, 0, sha256_of(Path(entry)))
    return source


def _narrow(manifest: Manifest, selection: Selection, with_links: bool) -> Manifest:
    def is_needed(path: str) -> bool:
        return selection.holds(path) or selection.leads_to(path)

    return Manifest(
        {path: file for path, file in manifest.files.items() if selection.holds(path)},
        {path: mode for path, mode in manifest.folders.items() if is_needed(path)},
        {path: target for path, target in manifest.links.items() if with_links and is_needed(path)},
        manifest.unreadable,
    )


def _compare(source: Manifest, present: Manifest, selection: Selection) -> Changes:
    changes = Changes()
    never_read = set(source.unreadable)
    on_site = {*present.files, *present.folders, *present.links}
    for path in sorted(on_site, reverse=True):
        if not selection.holds(path) or _may_stay(path, source, present):
            continue
        ancestors = list(ancestors_of(path))
        if never_read.intersection([path, *ancestors]):
            continue
        if not any(folder in present.links for folder in ancestors):
            changes.removed.append(path)
        elif path in present.files:
            changes.left_behind_links.append(path)
    staying = on_site.difference(changes.removed)
    changes.links = {path: target for path, target in source.links.items() if path not in staying}
    for path, mode in source.folders.items():
        if path not in present.folders:
            changes.folders[path] = mode
        elif mode != present.folders[path] and selection.holds(path):
            changes.modes[path] = mode
    for path, file in source.files.items():
        if path not in present.files or present.files[path].sha256 != file.sha256:
            changes.written[path] = file
        elif file.mode != present.files[path].mode:
            changes.modes[path] = file.mode
    return changes


def _may_stay(path: str, source: Manifest, present: Manifest) -> bool:
    if path in present.folders:
        return path in source.folders or (path in source.links and path not in source.files)
    if path in present.files:
        return path in source.files or (path in source.links and path not in source.folders)
    return source.links.get(path) == present.links[path]


def _uploads(tree: Path, changes: Changes, progress: Progress | None) -> Iterator[Frame]:
    done, total = 0, sum(file.size for file in changes.written.values())
    for path, file in changes.written.items():
        with local_path(tree, path).open("rb") as content:
            while piece := content.read(PIECE):
                yield b"D", piece
                done += len(piece)
                if progress:
                    progress(done, total)
        yield b"E", json.dumps([path, file.sha256]).encode()

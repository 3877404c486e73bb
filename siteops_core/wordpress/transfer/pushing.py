"""Making chosen paths on a site equal to a local tree.

Changed files are first uploaded beside the site and checked, so a lost connection or a full disk changes nothing.
One short script then renames them into place, and takes every step back if one fails.

A link to a folder on the site stays a link: files are written behind it, and nothing is ever deleted there.
"""

import json
import secrets
from collections.abc import Iterator, Sequence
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

_STAGE = [REMOTE / "stage.php"]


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
    spared: list[str] = field(default_factory=list)
    """Files that would have been removed or overwritten, had they not been irreplaceable."""

    def __bool__(self) -> bool:
        return bool(self.removed or self.folders or self.links or self.written or self.modes)


@dataclass
class StagedFiles:
    changes: Changes
    _connection: SiteConnection
    _arguments: dict[str, str]
    _source: Manifest
    _is_applied: bool = False

    def apply(self) -> None:
        """Raises `ScriptFailed` with the code `unchanged` if it failed and took everything back."""
        if self.changes:
            script, steps = REMOTE / "apply.php", self._steps()
            stream_php(self._connection, script, self._arguments, includes=_STAGE, send=steps, to_the_end=True)
        self._is_applied = True

    def _steps(self) -> Iterator[Frame]:
        changes, source = self.changes, self._source
        steps: list[tuple[object, ...]] = [("remove", path) for path in changes.removed]
        for path in sorted({*changes.folders, *changes.links}):
            if path in changes.links:
                steps.append(("link", path, changes.links[path], path in source.folders, path in source.files))
            if path in changes.folders:
                steps.append(("folder", path))
        for number, (path, file) in enumerate(changes.written.items()):
            steps.append(("file", path, number, file.mode, file.mtime, path in source.links))
        steps += [("mode", path, mode) for path, mode in reversed((changes.folders | changes.modes).items())]
        for start in range(0, len(steps), 500):
            yield b"S", json.dumps(steps[start : start + 500]).encode()


def push(
    connection: SiteConnection,
    tree: Path,
    folder: str,
    selection: Selection = EVERYTHING,
    *,
    manifest: Manifest | None = None,
    make_links: bool = False,
    steady: SiteConnection | None = None,
) -> Changes:
    """`staged_files`, applied at once."""
    with staged_files(
        connection, tree, folder, selection, manifest=manifest, make_links=make_links, steady=steady
    ) as staged:
        staged.apply()
        return staged.changes


@contextmanager
def staged_files(
    connection: SiteConnection,
    tree: Path,
    folder: str,
    selection: Selection = EVERYTHING,
    *,
    manifest: Manifest | None = None,
    make_links: bool = False,
    steady: SiteConnection | None = None,
    progress: Progress | None = None,
    irreplaceable: Sequence[str] = (),
) -> Iterator[StagedFiles]:
    """Upload what differs. The site changes only at `apply()`. One push at a time may be staged in a folder.

    A selected path that `tree` lacks is removed. With the `manifest` of the pull that made `tree`, files are checked
    against it and get its modes and times; without one, a file keeps the mode that it has on the site. `make_links`
    brings back the manifest's links, which is right only on the site that it came from. `steady` is a connection that
    a cancel does not end, for applying and cleaning up. Within the `irreplaceable` paths, files are only ever added.
    """
    steady = steady or connection
    present = list_folder(connection, folder, selection, hashes=True)
    with on_local_disk():
        source = _read_tree(tree, selection, present) if manifest is None else _narrow(manifest, selection, make_links)
    changes = _compare(source, present, selection)
    _spare(changes, present, irreplaceable)
    arguments = {"folder": folder, "stage": secrets.token_hex(16)}
    staged = StagedFiles(changes, steady, arguments, source)
    try:
        if changes:
            with on_local_disk():
                uploads = _uploads(tree, changes, progress)
                stream_php(connection, REMOTE / "receive.php", arguments, includes=_STAGE, send=uploads)
        yield staged
    finally:
        if not (changes and staged._is_applied):
            with suppress(SiteError):  # The next push to this folder clears what is left.
                stream_php(steady, REMOTE / "discard.php", arguments, includes=_STAGE)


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


def _spare(changes: Changes, present: Manifest, tops: Sequence[str]) -> None:
    touched = (path for path in (*changes.removed, *changes.written) if any(is_within(path, top) for top in tops))
    there = {*present.files, *present.folders, *present.links, *present.unreadable}.intersection(touched)
    changes.spared = sorted(there.difference(present.folders))
    changes.removed = [path for path in changes.removed if path not in there]
    changes.written = {path: file for path, file in changes.written.items() if path not in there}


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

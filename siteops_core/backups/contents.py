"""What a backup holds, as written in its own `contents.json`. This is a stored format: add to it, and never remove.

A backup has a folder for each part of the site, `database.sql` and `contents.json`. Users name a file by its path in
the part `site`. Other parts are `@content/...` and so on, and the dump is `@database.sql`.
"""

import hashlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from siteops_core.backups.models import Backup
from siteops_core.jobs.work import Failed
from siteops_core.wordpress.transfer.dumping import Dump
from siteops_core.wordpress.transfer.layout import Layout
from siteops_core.wordpress.transfer.trees import File, Manifest, Selection, ancestors_of, is_safe, local_path

CONTENTS_FILE = "contents.json"
DATABASE_FILE = "database.sql"
DATABASE_PATH = f"@{DATABASE_FILE}"
MAIN_PART = "site"


class Damaged(Failed):
    def __init__(self, what: str) -> None:
        super().__init__(f"The backup is damaged: {what}.", code="damaged_backup")


class SavedPart(BaseModel):
    folder: str
    selection: Selection
    manifest: Manifest
    stamps: list[str] = []
    """One for each of the manifest's files, by which the next backup sees that it is unchanged."""


class SavedDatabase(Dump):
    file: File


class ZipFolders(BaseModel):
    """A snapshot's comment: the folders that it holds, by their names in a `Layout`. Also a stored format."""

    siteops_folders: dict[str, str]


class Contents(BaseModel):
    format: Literal[1] = 1
    home: str
    layout: Layout | None
    """None for a site without WordPress."""
    parts: dict[str, SavedPart]
    database: SavedDatabase | None = None

    @property
    def names(self) -> list[str]:
        """What lies at the top of the backup."""
        return [CONTENTS_FILE, *self.parts, *([DATABASE_FILE] if self.database else [])]

    @property
    def left_out(self) -> list[str]:
        return [shown_path(name, path) for name, part in self.parts.items() for path in part.manifest.excluded]

    def files(self) -> Iterator[tuple[str, File]]:
        """By the paths that users know, the dump included."""
        for name, part in self.parts.items():
            yield from ((shown_path(name, path), file) for path, file in part.manifest.files.items())
        if self.database:
            yield DATABASE_PATH, self.database.file

    def place_of(self, shown: str) -> tuple[str, str]:
        """The part, and the path in it."""
        first, _, rest = shown.partition("/")
        return (first[1:], rest) if first.startswith("@") and first[1:] in self.parts else (MAIN_PART, shown)

    def stored_path(self, shown: str) -> str:
        """Its path in the backup, as this machine's file system would write it."""
        if shown == DATABASE_PATH:
            return DATABASE_FILE
        name, path = self.place_of(shown)
        return os.fspath(local_path(Path(name), path)) if path else name

    def require(self, shown: str) -> None:
        name, path = self.place_of(shown)
        if shown == DATABASE_PATH and self.database:
            return
        manifest = self.parts[name].manifest if name in self.parts else Manifest()
        if not (path in manifest.files or path in manifest.folders or path in manifest.links or not path):
            raise Failed(f"The backup holds no {shown}.", code="not_found")

    def chosen(self, paths: list[str]) -> Iterator[tuple[str, File]]:
        tops = set(paths)
        return (each for each in self.files() if not tops.isdisjoint(("", each[0], *ancestors_of(each[0]))))

    def path_of(self, absolute: str) -> str:
        """What users call one of the layout's folders."""
        return shown_path(*self.layout.place_of(absolute)) if self.layout else ""

    def zip_comment(self, names: Iterable[str]) -> bytes:
        if self.layout is None:
            return b""
        folders = {name: self.path_of(getattr(self.layout, name)) for name in names}
        return ZipFolders(siteops_folders=folders).model_dump_json().encode()


def shown_path(part: str, path: str) -> str:
    return path if part == MAIN_PART else f"@{part}/{path}".removesuffix("/")


def tidy_path(path: str) -> str:
    """For a path from a user."""
    if not is_safe(path := path.strip("/")):
        raise ValueError("must be a path in the backup, with no '..'")
    return path


def contents_in(backup: Backup, text: bytes) -> Contents:
    if hashlib.sha256(text).hexdigest() != backup.contents_sha256:
        raise Damaged("its list of contents is not the one that was saved")
    return Contents.model_validate_json(text)

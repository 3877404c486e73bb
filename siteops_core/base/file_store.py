"""The files that users download or view: workers write them, and the service streams them."""

import os
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import IO

from pydantic import field_validator
from pyramid.response import FileIter, Response

from siteops_core.base.checks import Unwell, check
from siteops_core.base.clock import now
from siteops_core.base.errors import NotFound, Problem
from siteops_core.base.installation import Installation
from siteops_core.base.recurring import chore, recurring
from siteops_core.base.scratch import temporary_folder
from siteops_core.base.secrets import random_token
from siteops_core.base.settings import SettingsGroup
from siteops_core.base.storage import Bucket, BucketFailed, Folder, StoredFile, is_s3_address
from siteops_core.base.web.replies import download

ABANDONED_AFTER = timedelta(days=2)


class FileStoreSettings(SettingsGroup):
    """The file store"""

    file_store: str = ""
    """An address such as `s3:host/bucket/files`, for stored files and quicksaves. By default the data folder."""

    @field_validator("file_store")
    @classmethod
    def _address(cls, address: str) -> str:
        if address and not is_s3_address(address):
            raise ValueError("must be an address such as s3:host/bucket/files, or s3:http://host:port/bucket")
        return address


class FileStore:
    """A key is a relative path, such as `captures/12/home.jpg`. Get it with `installation.part(FileStore)`.

    With a bucket, what still lies in the data folder is read from there until a chore has moved it.
    """

    def __init__(self, installation: Installation) -> None:
        self._installation = installation
        self.local = Folder(installation.settings.data_dir / "files")
        address = installation.configured(FileStoreSettings).file_store
        self.bucket = Bucket(address, self.local.root) if address else None
        self._places = [*filter(None, [self.bucket]), self.local]

    @contextmanager
    def writing(self, key: str) -> Iterator[IO[bytes]]:
        """A file on this machine, whose `name` is its path. It is stored when the block ends without an error."""
        with _using(key), self._places[0].writing(key) as file:
            yield file
        if self.bucket:
            self.local.delete(key)

    def find(self, key: str) -> StoredFile | None:
        with _using(key):
            return next(filter(None, (place.find(key) for place in self._places)), None)

    def open(self, key: str) -> AbstractContextManager[IO[bytes]]:
        """To be read from start to end. Raises `FileNotFoundError`."""
        return closing(self._open(key))

    def copy_to(self, key: str, path: Path) -> Path:
        with self.open(key) as stored, path.open("wb") as copy:
            shutil.copyfileobj(stored, copy)
        return path

    @contextmanager
    def on_disk(self, key: str) -> Iterator[Path]:
        """For a reader that has to seek. Raises `FileNotFoundError`."""
        with _using(key):
            is_here = self.local.find(key)
        if is_here:
            yield self.local.root / key
        else:
            with temporary_folder(self._installation) as folder:
                yield self.copy_to(key, folder / "file")

    def files(self, folder: str) -> list[StoredFile]:
        """At any depth, oldest first."""
        with _using(folder):
            found = {file.key: file for place in reversed(self._places) for file in place.files(folder)}
        return sorted(found.values(), key=lambda file: file.modified_at)

    def folders(self, folder: str) -> set[str]:
        with _using(folder):
            return {name for place in self._places for name in place.folders(folder)}

    def delete(self, key: str) -> None:
        """A file, or a folder with all that it holds."""
        with _using(key):
            for place in self._places:
                place.delete(key)

    def delete_older(self, folder: str, moment: datetime) -> None:
        for file in self.files(folder):
            if file.modified_at < moment:
                self.delete(file.key)
        for parent, _, _ in os.walk(self.local.root / folder, topdown=False):
            with suppress(OSError):  # Only an empty one goes, and not one that was made for a file just now.
                if Path(parent).stat().st_mtime < moment.timestamp():
                    Path(parent).rmdir()

    def reply(self, key: str, media_type: str, filename: str | None = None) -> Response:
        with suppress(FileNotFoundError):
            if found := self.find(key):
                response = download(FileIter(self._open(key)), media_type, filename)
                response.content_length = found.size
                return response
        raise NotFound("There is no such file.")

    def _open(self, key: str) -> IO[bytes]:
        with _using(key):
            with suppress(FileNotFoundError):
                return self._places[0].open(key)
            return self.local.open(key)


@contextmanager
def _using(key: str) -> Iterator[None]:
    if any(part in ("", ".", "..") or "\0" in part or len(os.fsencode(part)) > 255 for part in key.split("/")):
        raise NotFound("There is no such file.")
    try:
        yield
    except BucketFailed as error:
        raise Problem(f"{error}.", code="storage_failed", status=502) from None


@recurring("purge-drafts", every=timedelta(days=1))
def delete_abandoned_drafts(installation: Installation) -> None:
    """Delete the half-written snapshots, archives and images that killed workers have left."""
    for draft in installation.part(FileStore).local.drafts():
        with suppress(FileNotFoundError):
            if draft.stat().st_mtime < (now() - ABANDONED_AFTER).timestamp():
                draft.unlink()


@chore(every=timedelta(hours=1))
def move_files_to_bucket(installation: Installation) -> None:
    store = installation.part(FileStore)
    if store.bucket is None:
        return
    delete_abandoned_drafts(installation)  # Each machine has its own.
    for file in store.local.files(""):
        with suppress(FileNotFoundError):  # Another worker of this machine was quicker.
            stored = store.bucket.find(file.key)
            if stored is None or stored.modified_at < file.modified_at:
                store.bucket.upload(store.local.root / file.key, file.key)
            store.local.delete(file.key)


@check("file store")
def check_file_store(installation: Installation) -> str:
    try:
        if (bucket := installation.part(FileStore).bucket) is None:
            return "files and quicksaves lie in the data folder."
        bucket.write(key := f"trial-{random_token(12)}", b"")
        bucket.delete(key)
    except OSError as error:
        raise Unwell(f"{error}. Check SITEOPS_FILE_STORE, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.") from None
    return "the bucket takes files."

"""The official file lists of WordPress and its plugins, fetched once per version for the whole fleet."""

import fcntl
import hashlib
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from enum import Enum
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from siteops_core.base.clock import now
from siteops_core.base.installation import Installation
from siteops_core.base.recurring import chore
from siteops_core.sdk.errors import ProviderError, VendorRefused
from siteops_core.wordpress.directory.client import Directory, directory_of

FileList = dict[str, list[str]]
"""Each path with the hashes it may have: MD5 for core, SHA-256 for a plugin."""

_OUTAGE_SECONDS = 300
_UNLISTED_SECONDS = 6 * 3600
_UNUSED_FOR = timedelta(days=365)
_PLAIN_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,199}")
_STORED = TypeAdapter[FileList](FileList)


class NoList(Enum):
    """Why there is nothing to compare with."""

    UNLISTED = "wordpress.org has no checksums for this version."
    UNAVAILABLE = "The checksums could not be fetched from wordpress.org."


class _CoreReply(BaseModel):
    checksums: dict[str, str] | bool | list[None] | None


class _PluginFile(BaseModel):
    sha256: str | list[str]


class _PluginReply(BaseModel):
    files: dict[str, _PluginFile] | list[None]


class ChecksumLists:
    """A disk cache in front of wordpress.org, shared safely by threads and processes. Offline, it only reads."""

    def __init__(self, cache_folder: Path, directory: Directory) -> None:
        self._folder = cache_folder
        self._directory = directory
        self._failed_at: dict[str, float] = {}

    def core(self, version: str, locale: str = "en_US") -> FileList | NoList:
        def download() -> FileList:
            body = self._directory.core_checksums(version, locale)
            listed = _CoreReply.model_validate(body).checksums if body is not None else None
            return {path: [md5] for path, md5 in listed.items()} if isinstance(listed, dict) else {}

        return self._list(self._directory.api_url, ("core", version, locale), download)

    def plugin(self, slug: str, version: str) -> FileList | NoList:
        def download() -> FileList:
            body = self._directory.plugin_checksums(slug, version)
            listed = _PluginReply.model_validate(body).files if body is not None else None
            files = listed.items() if isinstance(listed, dict) else ()
            return {path: [file.sha256] if isinstance(file.sha256, str) else file.sha256 for path, file in files}

        return self._list(self._directory.downloads_url, ("plugin", slug, version), download)

    def _list(self, url: str, key: tuple[str, ...], download: Callable[[], FileList]) -> FileList | NoList:
        if not all(_PLAIN_NAME.fullmatch(part) for part in key):
            return NoList.UNLISTED
        file = self._folder / f"{hashlib.sha256('/'.join(key).encode()).hexdigest()}.json"
        if cached := _read(file):
            return cached
        if self._directory.offline:
            return NoList.UNAVAILABLE
        with _locked(file):
            return _read(file) or self._fetch(url, file, download)

    def _fetch(self, url: str, file: Path, download: Callable[[], FileList]) -> FileList | NoList:
        if self._failed_lately(url) or self._failed_lately(file.name):
            return NoList.UNAVAILABLE
        try:
            files = download()
        except (VendorRefused, ValidationError):
            self._failed_at[file.name] = time.monotonic()
            return NoList.UNAVAILABLE
        except ProviderError:
            self._failed_at[url] = time.monotonic()
            return NoList.UNAVAILABLE
        draft = file.with_suffix(".part")
        draft.write_bytes(_STORED.dump_json(files))
        draft.replace(file)
        return files or NoList.UNLISTED

    def _failed_lately(self, what: str) -> bool:
        return what in self._failed_at and time.monotonic() - self._failed_at[what] < _OUTAGE_SECONDS


def checksum_lists(installation: Installation) -> ChecksumLists:
    return ChecksumLists(installation.settings.data_dir / "checksums", directory_of(installation))


@chore(every=timedelta(days=1))
def delete_unused_lists(installation: Installation) -> None:
    """Not offline, where none could be fetched again."""
    if installation.settings.offline:
        return
    for file in (installation.settings.data_dir / "checksums").glob("*.json"):
        with suppress(FileNotFoundError):
            if file.stat().st_mtime < (now() - _UNUSED_FOR).timestamp():
                file.unlink()


def _read(file: Path) -> FileList | NoList | None:
    """A list lasts while it is used. An empty one means "unlisted", and expires: a release's list may come late."""
    with suppress(OSError, ValidationError):
        if files := _STORED.validate_json(file.read_bytes()):
            with suppress(OSError):
                os.utime(file)
            return files
        if time.time() - file.stat().st_mtime < _UNLISTED_SECONDS:
            return NoList.UNLISTED
    return None


@contextmanager
def _locked(file: Path) -> Iterator[None]:
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.with_name(f"{file.name[:2]}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield

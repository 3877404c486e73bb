"""The official file lists of WordPress and its plugins, fetched once per version for the whole fleet."""

import fcntl
import hashlib
import re
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from enum import Enum
from pathlib import Path
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from siteops_core.sdk.errors import ProviderError, VendorRefused
from siteops_core.sdk.http import HttpClient

API_URL = "https://api.wordpress.org"
DOWNLOADS_URL = "https://downloads.wordpress.org"

FileList = dict[str, list[str]]
"""Each path with the hashes it may have: MD5 for core, SHA-256 for a plugin."""

_OUTAGE_SECONDS = 300
_UNLISTED_SECONDS = 6 * 3600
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

    def __init__(
        self, cache_folder: Path, *, api_url: str = API_URL, downloads_url: str = DOWNLOADS_URL, offline: bool = False
    ) -> None:
        self._folder = cache_folder
        self._api_url = api_url
        self._downloads_url = downloads_url
        self._offline = offline
        self._failed_at: dict[str, float] = {}

    def core(self, version: str, locale: str = "en_US") -> FileList | NoList:
        def download(client: HttpClient) -> FileList:
            body = _get(client, "core/checksums/1.0/", version=version, locale=locale)
            listed = _CoreReply.model_validate(body).checksums if body is not None else None
            return {path: [md5] for path, md5 in listed.items()} if isinstance(listed, dict) else {}

        return self._list(self._api_url, ("core", version, locale), download)

    def plugin(self, slug: str, version: str) -> FileList | NoList:
        def download(client: HttpClient) -> FileList:
            body = _get(client, f"plugin-checksums/{slug}/{version}.json")
            listed = _PluginReply.model_validate(body).files if body is not None else None
            files = listed.items() if isinstance(listed, dict) else ()
            return {path: [file.sha256] if isinstance(file.sha256, str) else file.sha256 for path, file in files}

        return self._list(self._downloads_url, ("plugin", slug, version), download)

    def _list(self, url: str, key: tuple[str, ...], download: Callable[[HttpClient], FileList]) -> FileList | NoList:
        if not all(_PLAIN_NAME.fullmatch(part) for part in key):
            return NoList.UNLISTED
        file = self._folder / f"{hashlib.sha256('/'.join(key).encode()).hexdigest()}.json"
        if cached := _read(file):
            return cached
        if self._offline:
            return NoList.UNAVAILABLE
        with _locked(file):
            return _read(file) or self._fetch(url, file, download)

    def _fetch(self, url: str, file: Path, download: Callable[[HttpClient], FileList]) -> FileList | NoList:
        if self._failed_lately(url) or self._failed_lately(file.name):
            return NoList.UNAVAILABLE
        try:
            with closing(HttpClient("wordpress.org", url, timeout=10)) as client:
                files = download(client)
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


def _get(client: HttpClient, path: str, **params: str) -> Any:
    # No retries: a sync should not wait for the directory, and a later one asks again.
    reply = client.get(path, params=params, accept=[404], safe=False)
    return None if reply.status == 404 else reply.json()


def _read(file: Path) -> FileList | NoList | None:
    """A list lasts for good. An empty one means "unlisted", and expires: a new release's list may come late."""
    with suppress(OSError, ValidationError):
        if files := _STORED.validate_json(file.read_bytes()):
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

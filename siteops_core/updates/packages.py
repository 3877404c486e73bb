"""Packages that are named by version or address. The worker fetches each once, so every site gets the same bytes."""

import hashlib
import re
import zipfile
import zlib
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import IO
from urllib.parse import urlsplit

from siteops_core.base.clock import now
from siteops_core.base.fetching import FetchFailed, fetch
from siteops_core.base.file_store import FileStore
from siteops_core.base.installation import Installation
from siteops_core.base.recurring import recurring
from siteops_core.jobs.work import Failed, Work
from siteops_core.updates.schemas import Release
from siteops_core.wordpress.components import ComponentType
from siteops_core.wordpress.directory.client import DOWNLOADS_URL, directory_of

FOLDER = "update-packages"
MOST_BYTES, MOST_UNPACKED, MOST_FILES = 300_000_000, 2_000_000_000, 200_000
KEPT = timedelta(days=14)
_HEADER_BYTES = 8192
_VERSION_HEADER = rb"(?im)^(?:[ \t]*<\?php)?[ \t/*#@]*Version:[ \t]*([\w.+-]+)"
_SIGNS = {
    ComponentType.PLUGIN: (r"([^/]+/)?[^/]+\.php", rb"(?i)Plugin Name:", _VERSION_HEADER),
    ComponentType.THEME: (r"([^/]+/)?style\.css", rb"(?i)Theme Name:", _VERSION_HEADER),
    ComponentType.CORE: (r"wordpress/wp-includes/version\.php", rb"\$wp_version", rb"(?m)^\$wp_version = '([\w.+-]+)'"),
}
"""The name of the file that has the version, what else that file must hold, and how the version is written."""


class BadPackage(Failed):
    """The package cannot be had, or is not what was asked for."""


@dataclass(frozen=True)
class Package:
    path: Path
    version: str


def package_for(work: Work, release: Release, batch: str) -> Package:
    """All who name the same `batch` share one download."""
    url, allowed = _address(work.installation, release)
    store = work.installation.part(FileStore)
    key = f"{FOLDER}/{hashlib.sha256(f'{batch} {url}'.encode()).hexdigest()}.zip"
    if not store.find(key):
        with store.writing(key) as file:
            download(url, allowed, file)
            file.flush()
            _version_in(Path(file.name), release)
    path = work.on_exit.enter_context(store.on_disk(key))
    return Package(path, _version_in(path, release))


def download(url: str, allowed_hosts: list[str], file: IO[bytes]) -> None:
    try:
        status = fetch(url, allowed_hosts=allowed_hosts, timeout=600, max_bytes=MOST_BYTES, write=file.write).status
    except FetchFailed as failure:
        raise BadPackage(f"The package could not be fetched. {failure}") from None
    if status != 200:
        raise BadPackage(f"The package could not be fetched: its address answers with status {status}.")


def _address(installation: Installation, release: Release) -> tuple[str, list[str]]:
    allowed = installation.settings.allow_private_hosts
    if release.package_url:
        return release.package_url, allowed
    directory = directory_of(installation)
    if directory.offline and directory.downloads_url == DOWNLOADS_URL:
        raise BadPackage("The site is not offered this version, and SITEOPS_OFFLINE is set. Give a package_url.")
    url = directory.package_url(release.type, release.slug, release.version)
    return url, [*allowed, urlsplit(url).hostname or ""]


def _version_in(path: Path, release: Release) -> str:
    if not (held := main_file_in(path, release.type, release.slug)[1]):
        raise BadPackage(f"The package holds no {release.type} with a version.")
    if release.version not in (None, held):
        raise BadPackage(f"The package holds version {held}, not {release.version}.")
    return held


def main_file_in(path: Path, kind: ComponentType, slug: str) -> tuple[str, str]:
    """Its name in the zip, and the version that it states, if any."""
    name, sign, version = _SIGNS[kind]
    try:
        with zipfile.ZipFile(path) as archive:
            _refuse_if_unsafe(archive.infolist())
            files = [each for each in archive.namelist() if re.fullmatch(name, each)]
            files.sort(key=lambda each: Path(each).stem != (slug or Path(each).parent.name))
            heads = ((each, archive.open(each).read(_HEADER_BYTES)) for each in files)
            found = [(each, re.search(version, head)) for each, head in heads if re.search(sign, head)]
            holds_zip = any(each.lower().endswith(".zip") for each in archive.namelist())
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        raise BadPackage("The package is not a zip file that can be read.") from None
    if not found:
        advice = " It holds another zip, which may be the one to install." if holds_zip else ""
        raise BadPackage(f"The package holds no {kind}.{advice}")
    file, stated = min(found, key=lambda each: each[1] is None)
    return file, stated[1].decode()[:64] if stated else ""


def _refuse_if_unsafe(members: list[zipfile.ZipInfo]) -> None:
    if len(members) > MOST_FILES or sum(each.file_size for each in members) > MOST_UNPACKED:
        raise BadPackage(f"The package unpacks to more than {MOST_FILES:,} files or {MOST_UNPACKED:,} bytes.")
    if any(each.filename.startswith("/") or ".." in re.split(r"[/\\]", each.filename) for each in members):
        raise BadPackage("The package has paths that lead out of its folder.")


@recurring("purge-update-packages", every=timedelta(days=1))
def purge_packages(installation: Installation) -> None:
    """Delete downloaded packages and update screenshots after two weeks."""
    installation.part(FileStore).delete_older(FOLDER, now() - KEPT)

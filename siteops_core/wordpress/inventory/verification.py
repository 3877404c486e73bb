"""Compare a site's files with the official lists. "Could not check" is `unknown`, never `pass`."""

import re
from concurrent.futures import ThreadPoolExecutor
from enum import StrEnum
from typing import Annotated, Any

from pydantic import BaseModel, Field, OnErrorOmit

from siteops_core.wordpress.inventory.checksums import ChecksumLists, FileList, NoList
from siteops_core.wordpress.inventory.readings import (
    MOST_COMPONENTS,
    FilePath,
    Maybe,
    Name,
    Reading,
    Sha256,
    Text,
    at_most,
)
from siteops_core.wordpress.transfer.trees import ancestors_of

MOST_FINDINGS = 1_000

_CORE_TERRITORY = re.compile(r"wp-admin/.*|wp-includes/.*|wp-(?!config\.php$)[^/]*\.php", re.DOTALL | re.IGNORECASE)
NEVER_HASHED = re.compile(r"(^|/)(node_modules/|\.git/|\.DS_Store$|error_log$)")
_DIRECTORY_URI = re.compile(r"(https?://)?(wordpress|w)\.org/")
# Authors edit these after a release without changing the version.
_READMES = ("readme.txt", "readme.md")


class Status(StrEnum):
    PASS = "pass"
    WARNING = "warning"
    FAIL = "fail"
    UNKNOWN = "unknown"


class PluginFolder(Reading):
    """One entry of the plugins folder. A hash of None is a file that could not be read."""

    slug: Name
    version: Text = ""
    update_uri: Text = ""
    is_folder: bool
    has_main_file: bool
    files: Maybe[dict[FilePath, Sha256 | None]] = None


class SiteFiles(Reading):
    """The hashes that the collector took. A core file has an MD5 and a SHA-256."""

    core: Text = ""
    locale: Text = "en_US"
    core_prefix: Text = ""
    core_files: Maybe[dict[FilePath, tuple[str, Sha256] | None]] = None
    plugin_folders: Maybe[Annotated[list[OnErrorOmit[PluginFolder]], at_most(MOST_COMPONENTS)]] = None


class CoreVerdict(BaseModel):
    """Paths start at the site root. `reason` says why the status is unknown."""

    status: Status
    modified: list[str] = []
    extra: list[str] = []
    missing: list[str] = []
    reason: str | None = None
    hashes: dict[str, str] = Field(default={}, exclude=True)


def verify_core(site: SiteFiles, lists: ChecksumLists) -> CoreVerdict:
    official = lists.core(site.core, site.locale)
    if isinstance(official, NoList):
        return CoreVerdict(status=Status.UNKNOWN, reason=official.value)
    if not site.core_files:
        return CoreVerdict(status=Status.UNKNOWN, reason="The site did not report its core files.")
    found = site.core_files
    modified = [path for path, hashes in found.items() if hashes and hashes[0] not in official.get(path, hashes)]
    folders = {path.rpartition("/")[0] for path in official}
    known = {*official, *folders, *(above for folder in folders for above in ancestors_of(folder))}
    unreadable = [path for path, hashes in found.items() if hashes is None and path in known]
    extra = [path for path in found.keys() - {*official, *unreadable} if _CORE_TERRITORY.fullmatch(path)]
    missing = [path for path in official if path not in found and not path.startswith("wp-content/")]
    modified, extra, missing = (sorted(paths)[:MOST_FINDINGS] for paths in (modified, extra, missing))
    status = _status(failed=bool(modified or extra), unknown=bool(unreadable), incomplete=bool(missing))
    return CoreVerdict(
        status=status,
        modified=[site.core_prefix + path for path in modified],
        extra=[site.core_prefix + path for path in extra],
        missing=[site.core_prefix + path for path in missing],
        reason=f"This login may not read {unreadable[0]}." if status is Status.UNKNOWN else None,
        hashes={site.core_prefix + path: hashes[1] for path in modified + extra if (hashes := found[path])},
    )


def verify_plugins(site: SiteFiles, lists: ChecksumLists) -> dict[str, Any]:
    """Sort plugins into verified, modified and unverifiable. One that wordpress.org never had does not stop a pass."""
    folders = site.plugin_folders or []
    with ThreadPoolExecutor(8) as pool:
        officials = list(pool.map(lambda folder: _official(folder, lists), folders))
    verified: list[str] = []
    modified: list[dict[str, str]] = []
    missing: list[dict[str, str]] = []
    unverifiable: list[dict[str, str]] = []
    unknown = site.plugin_folders is None
    for folder, official in zip(folders, officials, strict=True):
        if not isinstance(official, dict):
            unknown |= official is NoList.UNAVAILABLE
            unverifiable.append({"slug": folder.slug, "reason": _reason(folder, official)})
            continue
        files = folder.files or {}
        changed = _changed(folder.slug, files, official)
        absent = [] if folder.files is None else _absent(folder.slug, files, official)
        modified += changed
        missing += absent
        if folder.files is None or None in files.values():
            unknown = True
            unverifiable.append({"slug": folder.slug, "reason": "Not all of its files could be read."})
        elif not changed and not absent:
            verified.append(folder.slug)
    nothing_checked = bool(folders) and len(unverifiable) == len(folders)
    return {
        "status": _status(failed=bool(modified), unknown=unknown or nothing_checked, incomplete=bool(missing)).value,
        "verified": verified,
        "modified": modified[:MOST_FINDINGS],
        "missing": missing[:MOST_FINDINGS],
        "unverifiable": unverifiable,
        "skipped_count": len(unverifiable),
    }


def updates_from_elsewhere(update_uri: str) -> bool:
    """Such a plugin may share its slug with an unrelated one in the directory."""
    return bool(update_uri) and not _DIRECTORY_URI.match(update_uri)


def _official(folder: PluginFolder, lists: ChecksumLists) -> FileList | NoList | None:
    is_listed = folder.is_folder and not updates_from_elsewhere(folder.update_uri)
    return lists.plugin(folder.slug, folder.version) if is_listed else None


def _reason(folder: PluginFolder, official: NoList | None) -> str:
    if not folder.has_main_file:
        return "The folder has no main plugin file."
    if official:
        return official.value
    return "It does not come from wordpress.org." if folder.is_folder else "It is a single file."


def _changed(slug: str, files: dict[str, str | None], official: FileList) -> list[dict[str, str]]:
    return [
        {"slug": slug, "file": path, "message": "Checksum does not match" if path in official else "File was added"}
        for path, sha256 in files.items()
        if sha256 and sha256 not in official.get(path, ()) and path.lower() not in _READMES
    ]


def _absent(slug: str, files: dict[str, str | None], official: FileList) -> list[dict[str, str]]:
    paths = sorted(official.keys() - files.keys())
    return [
        {"slug": slug, "file": path} for path in paths if path.lower() not in _READMES and not NEVER_HASHED.search(path)
    ]


def _status(*, failed: bool, unknown: bool, incomplete: bool) -> Status:
    if failed:
        return Status.FAIL
    if unknown:
        return Status.UNKNOWN
    return Status.WARNING if incomplete else Status.PASS

"""Unpacking a zip that anyone may have made."""

import lzma
import posixpath
import stat
import zipfile
import zlib
from pathlib import Path

from siteops_core.sdk import SiteError
from siteops_core.wordpress.text import encode_name
from siteops_core.wordpress.transfer.frames import PIECE
from siteops_core.wordpress.transfer.trees import DiskBudget, is_safe, local_path, on_local_disk

MOST_ENTRIES = 1_000_000
MOST_BYTES = 200 * 1024**3
MOST_GROWTH = 200
"""How many times its own size a zip may unpack to, once that is more than `ALWAYS_ALLOWED`."""
ALWAYS_ALLOWED = 64 * 1024**2

_UTF8_NAME, _ENCRYPTED = 0x800, 0x1
_UNREADABLE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError, UnicodeDecodeError)


class BadZip(SiteError):
    code = "invalid_zip"

    def __init__(self, reason: str) -> None:
        super().__init__(f"The zip was refused: {reason}.")


def unpack_zip(archive: Path, folder: Path, *, most_bytes: int = MOST_BYTES) -> dict[str, str]:
    """Unpack into a new or empty folder, after checking every entry.

    No link is ever made. Those that stay inside the tree are returned, with their targets.
    """
    try:
        with on_local_disk(), zipfile.ZipFile(archive) as opened:
            entries = _checked_entries(opened)
            size = sum(entry.file_size for entry in entries.values())
            if size > min(most_bytes, max(ALWAYS_ALLOWED, MOST_GROWTH * archive.stat().st_size)):
                raise BadZip(f"it would unpack to {size:,} bytes")
            links = {path: _target(opened, path, entry) for path, entry in entries.items() if _is_link(entry)}
            folder.mkdir(parents=True, exist_ok=True)
            if any(folder.iterdir()):
                raise ValueError(f"{folder} is not empty.")
            DiskBudget(folder).require(size)
            for path, entry in entries.items():
                if path not in links:
                    _unpack(opened, entry, local_path(folder, path))
            return links
    except _UNREADABLE as error:
        raise BadZip(f"it is damaged, or no zip ({error})") from None


def _checked_entries(opened: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    if len(opened.infolist()) > MOST_ENTRIES:
        raise BadZip(f"it has more than {MOST_ENTRIES:,} entries")
    entries = {}
    for entry in opened.infolist():
        name = encode_name(entry.filename.encode("utf-8" if entry.flag_bits & _UTF8_NAME else "cp437"))
        if entry.create_system == 0:  # Some Windows programs separate names with backslashes.
            name = name.replace("\\", "/")
        path = name.removeprefix("./").removesuffix("/")
        if not path and name != "/":
            continue
        if not is_safe(path) or ".." in path.split("\\"):
            raise BadZip(f"the path {name[:200]!r} leaves its folder")
        if entry.flag_bits & _ENCRYPTED:
            raise BadZip("it is encrypted")
        if name.endswith("/"):
            entry.external_attr = stat.S_IFDIR << 16
        elif path in entries:
            raise BadZip(f"it holds {path[:200]!r} twice")
        entries[path] = entry
    return entries


def _is_link(entry: zipfile.ZipInfo) -> bool:
    return stat.S_ISLNK(entry.external_attr >> 16)


def _target(opened: zipfile.ZipFile, path: str, entry: zipfile.ZipInfo) -> str:
    with opened.open(entry) as content:
        target = encode_name(content.read(4096).replace(b"\0", b""))
    if posixpath.normpath(posixpath.join(posixpath.dirname(path), target)).split("/")[0] in ("", ".."):
        raise BadZip(f"the link {path[:200]!r} leads out of it")
    return target


def _unpack(opened: zipfile.ZipFile, entry: zipfile.ZipInfo, target: Path) -> None:
    mode = entry.external_attr >> 16
    try:
        (target if stat.S_ISDIR(mode) else target.parent).mkdir(parents=True, exist_ok=True)
        if stat.S_ISDIR(mode):
            return
        # zipfile stops at the size that the entry declared, and checks its checksum there.
        with opened.open(entry) as content, target.open("xb") as file:
            while piece := content.read(PIECE):
                file.write(piece)
    except (FileExistsError, NotADirectoryError):
        raise BadZip(f"{entry.filename[:200]!r} is both a file and a folder") from None
    target.chmod(0o755 if mode & 0o100 else 0o644)

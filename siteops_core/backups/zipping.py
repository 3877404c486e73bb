"""Writing files of a backup or a capture as a zip in the file store."""

import shutil
import time
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import IO

from siteops_core.backups.contents import DATABASE_FILE, DATABASE_PATH, Contents
from siteops_core.base.file_store import FileStore
from siteops_core.jobs.work import Work
from siteops_core.wordpress.text import decode_name, encode_name
from siteops_core.wordpress.transfer.trees import DiskBudget, File, on_local_disk

_COMPRESSED = (".jpg", ".jpeg", ".png", ".gif", ".webp", ".avif", ".mp3", ".mp4", ".mov", ".zip", ".gz", ".woff2")
_YEAR_1980 = 315_619_200
_UTF8_NAME = 0x800


class _Entry(zipfile.ZipInfo):
    """zipfile has no public way to write a name that is not UTF-8."""

    def _encodeFilenameFlags(self) -> tuple[bytes, int]:
        name = decode_name(self.filename)
        is_text = encode_name(name) == name.decode(errors="replace")
        return name, self.flag_bits | (_UTF8_NAME if is_text else 0)


def write_zip(
    work: Work, key: str, contents: Contents, folder: Path, files: Iterable[tuple[str, File]], comment: bytes = b""
) -> int:
    """Returns the number of files."""
    store, chosen = work.installation.part(FileStore), dict(files)
    with on_local_disk(), store.writing(key) as output:
        DiskBudget(Path(output.name).parent).require(sum(file.size for file in chosen.values()))
        fill_zip(work, output, contents, folder, chosen, comment)
    return len(chosen)


def fill_zip(
    work: Work, output: IO[bytes], contents: Contents, folder: Path, chosen: Mapping[str, File], comment: bytes
) -> None:
    with zipfile.ZipFile(output, "w") as archive:
        archive.comment = comment
        for path, file in chosen.items():
            work.stop_if_cancelled()
            name = DATABASE_FILE if path == DATABASE_PATH and DATABASE_FILE not in chosen else path
            entry = _Entry(name, time.gmtime(max(file.mtime, _YEAR_1980))[:6])
            entry.external_attr, entry.file_size = (0o100000 | file.mode & 0o777) << 16, file.size
            entry.compress_type = zipfile.ZIP_STORED if path.lower().endswith(_COMPRESSED) else zipfile.ZIP_DEFLATED
            with (folder / contents.stored_path(path)).open("rb") as source, archive.open(entry, "w") as target:
                shutil.copyfileobj(source, target)

"""Fetching a zip into the archive."""

import re
import secrets
import zipfile
from pathlib import Path
from urllib.parse import unquote, urlsplit

from siteops_core.base.fetching import FetchFailed, fetch
from siteops_core.base.file_store import FileStore
from siteops_core.jobs.operations import operation
from siteops_core.jobs.work import Failed, Work
from siteops_core.wordpress.transfer.frames import TIMEOUT
from siteops_core.wordpress.transfer.trees import DiskBudget, on_local_disk
from siteops_core.wordpress.transfer.zips import MOST_BYTES

ARCHIVE = "archive"


@operation("archive-store", locks=[], repeatable=True)
def store_zip(work: Work, url: str) -> None:
    store = work.installation.part(FileStore)
    stem = re.sub(r"[^A-Za-z0-9_.-]+", "-", unquote(urlsplit(url.strip()).path).rpartition("/")[2][:-4])
    stem = stem.strip(".-")[:200] or "archive"
    name = f"{stem}-{secrets.token_hex(3)}.zip" if store.find(f"{ARCHIVE}/{stem}.zip") else f"{stem}.zip"
    with on_local_disk(), store.writing(f"{ARCHIVE}/{name}") as file:
        budget = DiskBudget(Path(file.name).parent)

        def write(piece: bytes) -> None:
            work.stop_if_cancelled()
            budget.spend(len(piece))
            file.write(piece)
            work.show_progress(phase="downloading", current=file.tell())

        allowed = work.installation.settings.allow_private_hosts
        try:
            status = fetch(url, allowed_hosts=allowed, timeout=TIMEOUT, max_bytes=MOST_BYTES, write=write).status
        except FetchFailed as error:
            raise Failed(str(error)) from None
        size = file.tell()
        if status != 200:
            raise Failed(f"The server answered with status {status}, so nothing was stored.")
        if not zipfile.is_zipfile(file):
            raise Failed("What the server sent is not a whole zip, so it was not stored.")
    work.show_progress(phase="complete", current=size, total=size, percent=100)
    work.say(f"Stored {name}, {size:,} bytes.")

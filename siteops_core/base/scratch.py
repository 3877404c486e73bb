"""Scratch folders in the data folder, and the room that they share.

A folder is locked for as long as it is in use, so what a killed worker left can be told at once. A task claims room
before it fills one. Claims are files, so that the workers of one machine see each other's.
"""

import fcntl
import os
import shutil
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path

from pydantic import BaseModel, Field

from siteops_core.base.installation import Installation
from siteops_core.base.recurring import chore
from siteops_core.base.settings import SettingsGroup
from siteops_core.sdk import Cancelled, SiteError

DISK_RESERVE = 256 * 1024 * 1024
"""This much of the worker's disk is left free, so that its own database can still be written."""
LONGEST_WAIT = timedelta(hours=6)
_CLAIM = ".claim"
_in_use: dict[Path, "Scratch"] = {}


class ScratchSettings(SettingsGroup):
    """Scratch space"""

    scratch_gb: float = Field(default=0, ge=0)
    """The gigabytes that the running jobs of one data folder may use together. With 0, all that its disk has free."""


class NoRoom(SiteError):
    code = "no_room"


class _Claim(BaseModel):
    owner: str
    """A thread, which is to say a task."""
    size: int = 0
    is_waiting: bool = False


class Scratch:
    def __init__(self, installation: Installation, folder: Path, cancelled: threading.Event) -> None:
        self._folder, self._cancelled = folder, cancelled
        self._limit = int(installation.configured(ScratchSettings).scratch_gb * 1e9)
        self._claim = _Claim(owner=f"{os.getpid()}:{threading.get_ident()}")

    def claim(self, size: int) -> None:
        """Wait while other tasks have the room. Fail if it would not fit even once they have ended."""
        deadline = time.monotonic() + LONGEST_WAIT.total_seconds()
        while not self._try(size, may_wait=time.monotonic() < deadline):
            if self._cancelled.wait(0.5):
                raise Cancelled("Cancelled.")

    def _try(self, size: int, *, may_wait: bool) -> bool:
        with _locked(self._folder.parent):
            claims = list(_claims(self._folder.parent))
            others = [each for each in claims if each.owner != self._claim.owner and each.size]
            theirs = sum(each.size for each in others)
            needed = size + sum(each.size for each in claims) - theirs
            free = shutil.disk_usage(self._folder).free
            is_within_limit = not self._limit or needed + theirs <= self._limit
            # If all who hold room are waiting too, none would ever give it back.
            waiting = {each.owner for each in claims if each.is_waiting}
            may_wait = may_wait and any(each.owner not in waiting for each in others)
            # Part of what the others have claimed is on the disk already, so this errs on the side of waiting.
            fits = is_within_limit and size + DISK_RESERVE + (theirs if may_wait else 0) <= free
            is_hopeless = 0 < self._limit < needed or size + DISK_RESERVE > free + theirs
            self._claim.size += size if fits else 0
            self._claim.is_waiting = not fits and may_wait and not is_hopeless
            self._folder.with_suffix(_CLAIM).write_text(self._claim.model_dump_json())
        if fits or self._claim.is_waiting:
            return fits
        if is_within_limit:
            raise no_room(size, free)
        raise NoRoom(
            f"This needs {needed:,} bytes of scratch space on the worker, and other jobs hold {theirs:,} of the"
            f" {self._limit:,} that are allowed. Raise SITEOPS_SCRATCH_GB."
        )


def no_room(size: int, free: int) -> NoRoom:
    return NoRoom(
        f"The worker's disk has {free:,} bytes free, and this needs {size + DISK_RESERVE:,}. Make room on it."
    )


def scratch_around(path: Path) -> Scratch | None:
    return next(filter(None, map(_in_use.get, (path, *path.parents))), None)


@contextmanager
def temporary_folder(installation: Installation, cancelled: threading.Event | None = None) -> Iterator[Path]:
    """For what may be too large for /tmp. `cancelled` ends a wait for room."""
    (root := _root(installation)).mkdir(exist_ok=True)
    with _locked(root):
        made = tempfile.TemporaryDirectory(dir=root, ignore_cleanup_errors=True)
        handle = os.open(folder := Path(made.name), os.O_RDONLY)
        fcntl.flock(handle, fcntl.LOCK_EX)
    _in_use[folder] = Scratch(installation, folder, cancelled or threading.Event())
    try:
        yield folder
    finally:
        del _in_use[folder]
        made.cleanup()
        folder.with_suffix(_CLAIM).unlink(missing_ok=True)
        os.close(handle)


@chore(every=timedelta(minutes=1))
def delete_abandoned_folders(installation: Installation) -> None:
    """They may hold a site's files in clear. A chore, because each worker may have a data folder of its own."""
    if (root := _root(installation)).is_dir():
        with _locked(root):
            abandoned = [each for each in root.iterdir() if not _is_in_use(each.with_suffix(""))]
        for each in abandoned:
            shutil.rmtree(each, ignore_errors=True) if each.is_dir() else each.unlink(missing_ok=True)


def _root(installation: Installation) -> Path:
    return installation.settings.data_dir / "scratch"


def _claims(root: Path) -> Iterator[_Claim]:
    for file in root.glob(f"*{_CLAIM}"):
        with suppress(FileNotFoundError):
            if _is_in_use(file.with_suffix("")):
                yield _Claim.model_validate_json(file.read_bytes())


@contextmanager
def _locked(folder: Path, how: int = fcntl.LOCK_EX) -> Iterator[None]:
    handle = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(handle, how)
        yield
    finally:
        os.close(handle)


def _is_in_use(folder: Path) -> bool:
    try:
        with _locked(folder, fcntl.LOCK_SH | fcntl.LOCK_NB):
            return False
    except OSError as error:
        return isinstance(error, BlockingIOError)

"""Temporary files in the data folder, and clearing those that a killed worker has left."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path

from siteops_core.base.clock import now
from siteops_core.base.file_store import FileStore
from siteops_core.base.installation import Installation
from siteops_core.base.recurring import chore, recurring

ABANDONED_AFTER = timedelta(days=2)


@contextmanager
def temporary_folder(installation: Installation) -> Iterator[Path]:
    """For what may be too large for /tmp."""
    _scratch(installation).mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=_scratch(installation)) as name:
        yield Path(name)


@chore(every=timedelta(hours=6))
def delete_abandoned_folders(installation: Installation) -> None:
    """A chore, because each queue may have a data folder of its own."""
    for folder in filter(_is_abandoned, _scratch(installation).glob("*")):
        shutil.rmtree(folder, ignore_errors=True)


@recurring("purge-drafts", every=timedelta(days=1))
def delete_abandoned_drafts(installation: Installation) -> None:
    """Delete the half-written snapshots, archives and images that killed workers have left."""
    for draft in filter(_is_abandoned, installation.part(FileStore).drafts()):
        draft.unlink(missing_ok=True)


def _scratch(installation: Installation) -> Path:
    return installation.settings.data_dir / "scratch"


def _is_abandoned(path: Path) -> bool:
    with suppress(FileNotFoundError):
        return path.stat().st_mtime < (now() - ABANDONED_AFTER).timestamp()
    return False

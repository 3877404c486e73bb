"""Where backup work happens on the worker."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from siteops_core.base.installation import Installation
from siteops_core.base.scratch import temporary_folder
from siteops_core.jobs.work import Work
from siteops_core.wordpress.transfer.trees import on_local_disk

BACKUP = "backup"
"""The lock of every operation that takes or reads a backup, or that replaces a site's database."""


def backups_folder(installation: Installation) -> Path:
    return installation.settings.data_dir / "backups"


@contextmanager
def scratch_folder(work: Work) -> Iterator[Path]:
    with on_local_disk(), temporary_folder(work.installation, work.cancelled) as folder:
        yield folder

"""Where backup work happens on the worker, and the lock that makes those places one task's own."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from siteops_core.base.installation import Installation
from siteops_core.jobs.locks import environment_lock
from siteops_core.jobs.work import Work
from siteops_core.sites.models import Environment
from siteops_core.wordpress.transfer.trees import on_local_disk

BACKUP = "backup"
"""The lock of every operation that takes or reads a backup, or that replaces a site's database."""


def backups_folder(installation: Installation) -> Path:
    return installation.settings.data_dir / "backups"


def workshops_folder(installation: Installation) -> Path:
    return backups_folder(installation) / "work"


def workshop(work: Work, environment: Environment) -> Path:
    """Holds the environment's mirror, restic's cache and scratch files. Nothing in it is needed for a restore."""
    if environment_lock(BACKUP, environment) not in work.task.locks:
        raise RuntimeError(f"The operation {work.task.job.operation} must name BACKUP among its locks.")
    return workshops_folder(work.installation) / str(environment.environment_id)


@contextmanager
def scratch_folder(work: Work, environment: Environment) -> Iterator[Path]:
    """Always the same folder, so that what a killed worker left is cleared by the next use."""
    folder = workshop(work, environment) / "scratch"
    with on_local_disk():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

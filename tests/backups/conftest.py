import shutil

import pytest

from tests.harness.backups import Backups
from tests.lab import MissingProgram


@pytest.fixture
def restic(lab):
    if not (program := shutil.which("restic")):
        raise MissingProgram("restic", "restic")
    return program


@pytest.fixture
def backups(siteops, site):
    return Backups(siteops, site)


@pytest.fixture
def small_wordpress(wordpress):
    """Without the files that only a browser needs, which are most of them. Ask for it before `backups`."""
    for folder in ("wp-admin/css", "wp-admin/js", "wp-admin/images", "wp-includes/js", "wp-includes/css"):
        shutil.rmtree(wordpress.path / folder)
    return wordpress

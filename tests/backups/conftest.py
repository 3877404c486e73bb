import shutil
from contextlib import closing

import pytest

from tests.harness.backups import Backups
from tests.lab import Lab, MissingProgram
from tests.lab.s3 import S3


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


@pytest.fixture(scope="session")
def s3():
    with Lab() as own, closing(S3(own.new_folder("s3"))) as server:
        yield server


@pytest.fixture
def bucket(s3, restic, monkeypatch):
    """The address of an empty bucket, whose key this process and its children have."""
    for name, value in s3.variables.items():
        monkeypatch.setenv(name, value)
    return s3.new_bucket()

import os

import pytest

from siteops_core.base.file_store import FileStore
from siteops_core.base.scratch import delete_abandoned_folders, temporary_folder


@pytest.mark.one_database
def test_what_a_killed_worker_left_is_deleted_and_work_in_hand_is_not(siteops):
    installation, store = siteops.installation, FileStore(siteops.installation)
    with store.writing("snapshots/1/whole.zip"):
        half_written = store.local.root / "snapshots/1/.draft-killed"
        half_written.touch()
    (siteops.data_dir / "scratch/killed/plugins").mkdir(parents=True)
    for path in (half_written, half_written.with_name("whole.zip")):
        os.utime(path, (0, 0))

    with store.writing("snapshots/1/new.zip"), temporary_folder(installation) as in_use:
        siteops.run_recurring("purge-drafts")
        delete_abandoned_folders(installation)
        assert list(in_use.parent.iterdir()) == [in_use]

    assert sorted(each.name for each in half_written.parent.iterdir()) == ["new.zip", "whole.zip"]

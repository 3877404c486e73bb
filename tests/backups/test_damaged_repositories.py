"""A backup builds on the last one, and must not inherit what has happened to that."""

import random
from pathlib import Path

import pytest

from siteops_core.backups.restic_files import ResticFiles
from tests.harness.backups import Backups, kit_of, run_restic, snapshots_in
from tests.harness.trees import contents, write

pytestmark = pytest.mark.one_database


@pytest.fixture
def folder(tmp_path):
    folder = write(tmp_path / "plain", {"index.html": "Home", "deep/down/note": "Note"})
    (folder / "deep/photo.jpg").write_bytes(random.Random(0).randbytes(100_000))
    return folder


@pytest.fixture
def plain(siteops, worker, sshd, folder):
    """With two backups, so that the photo and the latest list of contents lie in different packs."""
    backups = Backups(siteops, siteops.enrol(sshd, folder))
    backups.take()
    write(folder, {"index.html": "Newer"})
    backups.take()
    return backups


def pack_with_the_photo(repository):
    return max(Path(repository["location"]).glob("data/*/*"), key=lambda each: each.stat().st_size)


def restored(repository, target):
    run_restic(repository, "restore", "latest", "--tag=complete", f"--target={target}")
    return contents(target / "site")


def test_what_a_repaired_repository_has_lost_is_fetched_again(siteops, plain, folder, tmp_path):
    [repository] = kit_of(siteops)
    pack_with_the_photo(repository).unlink()
    run_restic(repository, "rebuild-index")

    plain.take()

    assert restored(repository, tmp_path / "restored") == contents(folder)
    assert plain.take()["summary"]["file_bytes_transferred"] == 0


@pytest.mark.only_on("current")  # An older restic asks for a missing pack again and again.
def test_a_backup_that_needs_a_lost_pack_fails(siteops, lab, plain):
    pack_with_the_photo(kit_of(siteops)[0]).unlink()

    [result] = plain.owner.command("backup", plain.site.site_id)["results"]

    assert not result["ok"] and "new-repository" in result["error"]
    assert len(plain.listed()) == 2


def test_a_prune_by_hand_in_the_middle_of_a_backup_does_it_no_harm(siteops, plain, folder, tmp_path, monkeypatch):
    [repository], add_snapshot = kit_of(siteops), ResticFiles.add_snapshot

    def add_after_a_prune(self, snapshot):
        run_restic(repository, "forget", "--prune", "--max-unused=0", snapshots_in(repository)[0])
        return add_snapshot(self, snapshot)

    write(folder, {"index.html": "Home"})  # As in the snapshot that goes.
    for name in ("a", "b"):
        write(folder, {f"deep/{name}/file": name})
    with monkeypatch.context() as patch:
        patch.setattr(ResticFiles, "add_snapshot", add_after_a_prune)
        said = plain.owner.command("backup", plain.site.site_id)["response"]

    assert "it was pruned meanwhile" in said
    assert restored(repository, tmp_path / "restored") == contents(folder)
    assert len(snapshots_in(repository, "--tag=complete")) == 2
    run_restic(repository, "check")

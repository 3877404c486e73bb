import os
import random
import shutil
import threading
from pathlib import Path

import pytest
from sqlalchemy import select

from siteops_core.backups import parents
from siteops_core.backups.locations import joined
from siteops_core.backups.models import Disk
from siteops_core.backups.restic import Restic
from siteops_core.backups.upkeep import delete_mirrors
from siteops_core.base.clock import now
from siteops_core.base.scratch import NoRoom, temporary_folder
from siteops_core.sdk import Cancelled
from siteops_core.wordpress.transfer.trees import DiskBudget
from tests.backups.quicksaves.sites import History
from tests.harness.backups import Backups, kit_of, run_restic, snapshots_in
from tests.harness.clients import eventually
from tests.harness.trees import AWKWARD_NAMES, contents, write

pytestmark = pytest.mark.one_database
NAMES = [*AWKWARD_NAMES, "<a&b>", "line\u2028break", "bell\a", "zero\u200bwidth", "tag\U000e0001", "Z", "a.b", "a"]


@pytest.fixture
def folder(tmp_path):
    return write(tmp_path / "plain", {f"{top}/{name}": f"{top!a} {name!a}" for top in NAMES[5:9] for name in NAMES})


@pytest.fixture
def plain(siteops, worker, sshd, folder):
    return Backups(siteops, siteops.enrol(sshd, folder))


@pytest.fixture
def out_of_direct_reach(monkeypatch):
    """As a repository on SFTP or B2 is."""
    monkeypatch.setattr(parents, "storage_at", lambda *_: None)


def as_restic_restores(siteops, target):
    shutil.rmtree(target, ignore_errors=True)
    run_restic(kit_of(siteops)[0], "restore", "latest", "--tag=complete", f"--target={target}")
    return with_times(target / "site")


def with_times(folder):
    return contents(folder), {str(each.relative_to(folder)): int(each.stat().st_mtime) for each in files_of(folder)}


def files_of(folder):
    return sorted(each for each in folder.rglob("*") if each.is_file())


def stir(folder, chance):
    """Every kind of change. Returns the bytes that are new."""
    edited, gone, shut, touched, replaced = chance.sample(files_of(folder), 5)
    edited.write_bytes(new := chance.randbytes(edited.stat().st_size + 1))
    gone.unlink()
    shut.chmod(0o640)
    os.utime(touched, (1000, chance.randrange(10**9)))
    replaced.unlink()
    write(replaced, {f"deep/{chance.choice(NAMES)}": "new"})
    (folder / f"empty {chance.random()}").mkdir(0o750)
    swapped = chance.choice([each for each in folder.glob("*") if each.is_dir() and each not in replaced.parents])
    lost = len(new) if swapped in edited.parents else 0
    shutil.rmtree(swapped)
    swapped.write_text("file")
    return len(new) - lost + len("new" + "file") - (3 if swapped == replaced else 0)


def test_each_backup_is_a_whole_snapshot_although_only_changes_are_fetched(siteops, plain, folder):
    back_up_changes(siteops, plain, folder, rounds=3)


def test_so_it_is_in_a_compressed_repository(siteops, plain, folder, restic):
    back_up_changes(siteops, plain, folder, rounds=1)


@pytest.mark.only_on("current")
def test_so_it_is_in_a_bucket_even_after_an_edit_that_keeps_size_and_time(siteops, plain, folder, bucket):
    siteops.configure(backup_location=bucket)
    back_up_changes(siteops, plain, folder, rounds=1)

    status = (sly := files_of(folder)[0]).stat()
    sly.write_bytes(b"x" * status.st_size)
    os.utime(sly, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert plain.take()["summary"]["file_bytes_transferred"] == status.st_size
    assert as_restic_restores(siteops, folder.parent / "restored") == with_times(folder)


def test_so_it_is_where_only_restic_can_go(siteops, plain, folder, out_of_direct_reach):
    back_up_changes(siteops, plain, folder, rounds=2, spare_bytes=40)  # A file that was only touched is fetched too.


def back_up_changes(siteops, plain, folder, *, rounds, spare_bytes=0):
    chance, taken = random.Random(3), [plain.take()]
    for _ in range(rounds):
        new_bytes = stir(folder, chance)
        taken.append(plain.take())
        assert new_bytes <= taken[-1]["summary"]["file_bytes_transferred"] <= new_bytes + spare_bytes
        assert taken[-1]["parent"] == taken[-2]["id"]
        assert as_restic_restores(siteops, folder.parent / "restored") == with_times(folder)

    [repository] = kit_of(siteops)
    assert snapshots_in(repository) == [each["id"] for each in taken]
    run_restic(repository, "forget", "--prune", taken[0]["id"])
    run_restic(repository, "check", "--read-data")


def test_a_placeholder_that_restic_reads_never_ends_up_in_a_backup(
    siteops, plain, folder, out_of_direct_reach, monkeypatch
):
    first, store = plain.take(), Restic.store

    def store_after_a_slip(self, scratch, *arguments, parent=None):
        if parent:
            os.utime(files_of(scratch / "site")[0], (5, 5))
        return store(self, scratch, *arguments, parent=parent)

    with monkeypatch.context() as patch:
        patch.setattr(Restic, "store", store_after_a_slip)
        for _ in range(2):  # The second time, the repository has those zeros already.
            assert "All files are read again" in plain.owner.command("backup", plain.site.site_id)["response"]
            assert as_restic_restores(siteops, folder.parent / "restored") == with_times(folder)
    assert len(snapshots_in(kit_of(siteops)[0], "--tag=complete")) == 3

    # Nor does the old content of a file that has changed and kept its size and time.
    status = (sly := files_of(folder)[0]).stat()
    sly.write_bytes(b"x" * status.st_size)
    os.utime(sly, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert plain.take()["id"] != first["id"]
    assert as_restic_restores(siteops, folder.parent / "restored") == with_times(folder)


def test_a_backup_whose_parent_is_damaged_is_made_afresh(siteops, plain, folder):
    plain.take()
    for file in Path(kit_of(siteops)[0]["location"]).glob("snapshots/*"):
        file.unlink()
    assert "parent" not in plain.take()
    assert plain.drill()["status"] == "passed"


def test_the_worker_keeps_nothing_of_a_site_and_says_what_it_leaves_out(small_wordpress, backups, siteops, tmp_path):
    path, site = small_wordpress.path, backups.site
    siteops.configure(backup_location=str(tmp_path / "far"))
    old_mirrors = write(siteops.data_dir, {"backups/work/7/mirror/site/a": "a", "quicksaves/7.mirror/core/a": "a"})
    delete_mirrors(siteops.installation)
    assert not list(old_mirrors.rglob("a"))
    write(path, {"wp-content/updraft/old.zip": "zip", "wp-content/cache/page": "page", "videos/film": "film"})
    route = f"/sites/{site.site_id}/backup-exclusions"
    backups.owner.post(route, {"paths": ["../up"]}, expect=400)
    backups.owner.post(route, {"paths": ["*.zip"]}, expect=400)
    backups.owner.post(route, {"skips_known_folders": False})
    with_all = backups.take()
    backups.owner.post(route, {"paths": ["/videos/", "absent"]})
    assert backups.owner.post(route, {"skips_known_folders": True})["paths"] == ["videos", "absent"]

    said = backups.owner.command("backup", site.site_id)["response"]
    History(siteops, site).save()

    left_out = ["videos", "wp-content/cache", "wp-content/updraft"]
    latest = backups.listed()[0]
    assert (with_all["left_out"], latest["left_out"]) == ([], left_out) and ", ".join(left_out) in said
    assert latest["summary"]["total_files_processed"] == with_all["summary"]["total_files_processed"] - 3
    assert siteops.environment(site)["backup_location"] == str(tmp_path / "far")
    assert backups.owner.get(f"/sites/{site.site_id}/environments")[0]["backup_location"] == "a folder of the worker"
    kept = [each for each in files_of(siteops.data_dir) if each.parts[len(siteops.data_dir.parts)] != "quicksaves"]
    assert sum(each.stat().st_size for each in kept) < 1000

    # What is excluded is never replaced or removed. If it is gone, a backup that holds it brings it back.
    write(path, {"videos/film": "newer"})
    shutil.rmtree(path / "wp-content/updraft")
    assert "backups now leave it out" in backups.restore(with_all, scope="files")
    assert [(path / name).read_text() for name in ("videos/film", "wp-content/updraft/old.zip")] == ["newer", "zip"]


def test_drills_of_a_large_site_take_turns_and_together_read_it_all(siteops, worker, sshd, tmp_path):
    siteops.configure(drill_sample_gb=0.0003)
    folder, chance = tmp_path / "large", random.Random(0)
    for number in range(9):
        (file := folder / f"{number // 2}/{number}.jpg").parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(chance.randbytes(100_000))
    backups = Backups(siteops, siteops.enrol(sshd, folder))
    backups.take()
    drills = [backups.drill() for _ in range(3)]
    assert [(each["status"], each["is_sample"], each["detail"][:41]) for each in drills] == [
        ("passed", True, f"A sample, part {turn} of 3: 3 of 9 files match") for turn in (1, 2, 3)
    ]

    pack = max(Path(kit_of(siteops)[0]["location"]).glob("data/*/*"), key=lambda each: each.stat().st_size)
    damaged = bytearray(pack.read_bytes())
    damaged[50_000] ^= 0xFF
    pack.chmod(0o600)
    pack.write_bytes(damaged)
    assert [backups.drill()["status"] for _ in range(4)][-2:] == ["failed", "failed"]


def test_a_job_that_cannot_have_room_fails_before_it_fetches_anything(siteops, plain, folder):
    first = plain.take()
    siteops.configure(scratch_gb=0.0001)
    write(folder, {"large": "x" * 200_000})
    [result] = plain.owner.command("backup", plain.site.site_id)["results"]
    assert "needs 200,000 bytes of scratch space" in result["error"] and "SITEOPS_SCRATCH_GB" in result["error"]
    assert plain.listed() == [first]
    assert not list(siteops.data_dir.glob("scratch/*"))


def test_jobs_wait_for_each_others_room_but_never_for_ever(siteops):
    siteops.configure(scratch_gb=1e-6)
    installation, outcomes = siteops.installation, []

    def job(*sizes, cancelled=None):
        def run():
            with temporary_folder(installation, cancelled) as folder:
                try:
                    for size in sizes:
                        DiskBudget(folder).require(size)
                    outcomes.append("had room")
                except (NoRoom, Cancelled) as error:
                    outcomes.append(type(error).__name__)

        (thread := threading.Thread(target=run)).start()
        eventually(
            lambda: any('"is_waiting":true' in each.read_text() for each in siteops.data_dir.glob("scratch/*.*"))
        )
        return thread

    with temporary_folder(installation) as mine:
        DiskBudget(mine).require(600)
        impatient = job(600, cancelled=(cancel := threading.Event()))
        cancel.set()
        impatient.join()
        patient = job(300, 300)
        with pytest.raises(NoRoom, match="other jobs hold 300"):  # Each would wait for the other.
            DiskBudget(mine).require(300)
        assert outcomes == ["Cancelled"]
    patient.join()
    assert outcomes == ["Cancelled", "had room"]


def test_the_disk_of_another_worker_is_watched_too(siteops):
    siteops.configure(low_disk_gb=0.01)
    with siteops.installation.writing() as ctx:
        ctx.db.add(Disk(machine="worker-2", folder="/var/lib/siteops", free_bytes=5, seen_at=now()))
    siteops.run_recurring("alert-low-disk")
    [mail] = siteops.mail()
    assert "/var/lib/siteops on worker-2 has 0.0 GB free" in mail.get_body("plain").get_content()
    with siteops.installation.reading() as ctx:
        assert str(siteops.data_dir) in set(ctx.db.scalars(select(Disk.folder)))


@pytest.mark.parametrize(
    ("base", "address"),
    [
        ("b2:bucket", "b2:bucket:shop"),
        ("b2:bucket/sites/", "b2:bucket:sites/shop"),
        ("b2:bucket:sites", "b2:bucket:sites/shop"),
        ("azure:container", "azure:container:/shop"),
        ("gs:bucket:/", "gs:bucket:/shop"),
        ("s3:host/bucket/", "s3:host/bucket/shop"),
    ],
)
def test_a_repository_is_named_as_its_back_end_wants_it(base, address):
    assert joined(base, "shop") == address

import os
import shutil
import zipfile

import pytest

from siteops_core.sdk import SiteError
from siteops_core.wordpress.transfer import listing
from siteops_core.wordpress.transfer.pulling import Known, pull
from siteops_core.wordpress.transfer.pushing import compare_files, uploaded
from siteops_core.wordpress.transfer.trees import Selection
from siteops_core.wordpress.transfer.zips import BadZip, unpack_zip
from tests.fakes.connection import LocalConnection
from tests.harness.transfers import push
from tests.harness.trees import AWKWARD_NAMES, contents, write

pytestmark = pytest.mark.usefixtures("lab")


@pytest.fixture
def home(tmp_path):
    return write(tmp_path / "home", {"index.php": "one", "a/b/deep.txt": "deep", "a/empty": "", "123": "digits"})


@pytest.fixture
def connection(home):
    return LocalConnection(home)


@pytest.fixture
def mirror(tmp_path):
    return tmp_path / "mirror"


def test_only_changed_files_are_fetched_again(home, connection, mirror):
    write(home, dict.fromkeys(AWKWARD_NAMES, "awkward") | {"big": "x" * 700_000})
    first = pull(connection, ".", mirror)
    assert first.bytes_moved > 700_000
    assert contents(mirror) == contents(home)
    known = {path: Known(first.stamps[path], file.sha256) for path, file in first.manifest.files.items()}
    shutil.rmtree(mirror)
    assert pull(connection, ".", mirror, known=known).manifest == first.manifest
    assert contents(mirror) == {}

    before = (home / "index.php").stat()
    (home / "index.php").write_text("two")
    os.utime(home / "index.php", ns=(before.st_atime_ns, before.st_mtime_ns))
    shutil.rmtree(home / "a")
    (home / "a").write_text("file")
    assert pull(connection, ".", mirror, known=known).bytes_moved == len("two" + "file")
    assert contents(mirror) == {name: contents(home)[name] for name in ("index.php", "a")}


def test_a_selection_limits_both_directions(home, connection, mirror):
    write(home, {"a/b/x.log": "log", "a/cache/page": "page", "ab": "near"})
    selection = Selection(include=("a",), exclude=("a/cache",), exclude_names=("*.log",))
    assert set(pull(connection, ".", mirror, selection).manifest.files) == {"a/b/deep.txt", "a/empty"}

    before = contents(home)
    write(home, {"a/b/deep.txt": "changed", "a/new/file": "new"})
    changes = push(connection, mirror, ".", selection)
    assert (list(changes.written), changes.removed) == (["a/b/deep.txt"], ["a/new/file", "a/new"])
    assert contents(home) == before


def test_links_are_followed_brought_back_and_never_deleted_through(home, connection, mirror, tmp_path):
    media = write(tmp_path / "media", {"2024/photo.jpg": "photo"})
    targets = {"uploads": "../media", "a/loop": "..", "dangling": "nowhere", "alias.php": "index.php"}
    for name, target in targets.items():
        (home / name).symlink_to(target)
    manifest = pull(connection, ".", mirror).manifest
    assert manifest.links == targets
    assert (mirror / "uploads/2024/photo.jpg").read_text() == "photo"
    assert not any(path.is_symlink() for path in mirror.rglob("*"))

    before = contents(home)
    shutil.rmtree(media)
    shutil.rmtree(home)
    home.mkdir()
    push(connection, mirror, ".", manifest=manifest, make_links=True)
    assert (contents(home), (media / "2024/photo.jpg").read_text()) == (before, "photo")

    write(media, {"newer.jpg": "newer"})
    (home / "planted").symlink_to(media)
    changes = push(connection, mirror, ".", manifest=manifest, make_links=True)
    assert changes.removed == ["planted"]
    assert "uploads/newer.jpg" in changes.left_behind_links
    assert (media / "newer.jpg").exists()


def test_what_a_killed_worker_uploaded_is_cleared_even_by_a_push_that_changes_nothing(home, connection, mirror):
    pull(connection, str(home), mirror)
    left = write(home / ".siteops-transfer-0a1b", {"0": "uploaded"})

    assert not push(connection, mirror, str(home))
    assert not left.exists()


def test_a_push_that_fails_or_is_abandoned_changes_nothing(home, connection, mirror):
    manifest = pull(connection, ".", mirror).manifest
    (home / "index.php").unlink()
    write(home, {"123": "newer", "extra": "extra", "index.php/kept.log": "in the way"})
    before = contents(home)
    with pytest.raises(SiteError, match=r"Could not change index\.php.*No file was changed"):
        push(connection, mirror, ".", Selection(exclude_names=("*.log",)))
    assert contents(home) == before

    with uploaded(connection, compare_files(connection, mirror, "."), connection):
        pass
    (mirror / "123").write_text("rotten")
    with pytest.raises(SiteError, match="copy of 123 is damaged"):
        push(connection, mirror, ".", manifest=manifest)
    assert contents(home) == before


@pytest.mark.parametrize("path", ["../outside", "/outside", "a/../../outside", "unlisted/file"])
def test_a_listing_cannot_name_a_path_outside_the_mirror(connection, mirror, monkeypatch, path):
    entry = f'[["file", "{path}", 1, 420, 0, ""]]'.encode()
    monkeypatch.setattr(listing, "stream_php", lambda *_, receive: receive(b"L", entry))
    with pytest.raises(SiteError, match="does not belong in the listing"):
        pull(connection, ".", mirror)


def zip_of(path, entries):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            entry = zipfile.ZipInfo(name.removesuffix("@"))
            entry.external_attr = (0o120777 if name.endswith("@") else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return path


def test_a_zip_is_unpacked_without_making_links(tmp_path):
    archive = zip_of(tmp_path / "a.zip", {"site/": "", "site/café.txt": "text", "site/alias@": "café.txt"})
    assert unpack_zip(archive, tmp_path / "out") == {"site/alias": "café.txt"}
    assert [path.name for path in (tmp_path / "out/site").iterdir()] == ["café.txt"]


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("../outside", "x", "leaves its folder"),
        ("/outside", "x", "leaves its folder"),
        ("a/link@", "../../outside", "leads out of it"),
        ("zeros", 70_000_000, "would unpack to"),
    ],
)
def test_a_dangerous_zip_is_refused_before_anything_is_written(tmp_path, name, content, reason):
    archive = zip_of(tmp_path / "a.zip", {"fine": "x", name: bytes(content) if name == "zeros" else content})
    with pytest.raises(BadZip, match=reason):
        unpack_zip(archive, tmp_path / "out")
    assert not (tmp_path / "out").exists()

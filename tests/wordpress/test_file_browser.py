import base64
import os
from urllib.parse import quote

import pytest

pytestmark = pytest.mark.one_database


@pytest.fixture
def home(tmp_path):
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


@pytest.fixture
def shop(siteops, worker, sshd, home):
    return siteops.enrol(sshd, home)


@pytest.fixture
def browse(siteops, shop):
    member = siteops.user(account=shop.account_id, level="sites-only")

    def call(path, action="list", expect=200):
        route = f"/environment/{shop.environment_id}/files?path={quote(path)}"
        if action == "delete":
            return member.delete(route, expect=expect)
        return member.get(f"{route}&action={action}", expect=expect)

    return call


@pytest.mark.also_on("poor")
def test_files_with_awkward_names_are_listed_viewed_and_deleted(siteops, browse, home):
    (home / "uploads").mkdir()
    (home / "-rf $(touch x) 'q'.txt").write_text("héllo")
    (home / os.fsdecode(b"caf\xe9.PNG")).write_bytes(b"\0" * 600_000)

    folder, text, picture = browse("")["entries"]
    assert (folder["name"], folder["type"], folder["size"], text["size"]) == ("uploads", "dir", None, 6)

    viewed = browse(f"uploads/../{text['name']}", "view")
    assert (base64.b64decode(viewed["content_b64"]).decode(), viewed["binary"]) == ("héllo", False)
    viewed = browse(picture["name"], "view")
    assert (viewed["size"], viewed["truncated"], viewed["image"]) == (600_000, True, "image/png")
    assert len(base64.b64decode(viewed["content_b64"])) == 512 * 1024

    for entry in (text, picture):
        assert browse(entry["name"], "delete") == {"deleted": entry["name"]}
    assert [each.name for each in home.iterdir()] == ["uploads"]
    logged = siteops.activity("entity_type=file")
    assert [each["action"] for each in logged] == ["viewed", "viewed", "deleted", "deleted"]
    assert logged[2]["context"] == {"path": text["name"], "environment": "Production"}


def test_nothing_outside_the_home_folder_or_irregular_is_touched(siteops, browse, home, shop):
    (outside := home.with_name("home-next-door")).mkdir()
    (outside / "secret").write_text("theirs")
    (home / "door").symlink_to(outside)
    (home / "kept").write_text("ours")
    (home / "alias").symlink_to("kept")
    os.mkfifo(home / "pipe")
    refused = [("..", "list"), ("door", "list"), ("door/secret", "view"), ("pipe", "view"), ("kept", "list")]
    refused += [(path, "delete") for path in ("../home-next-door/secret", "door/secret", "alias", ".")]

    assert {browse(path, action, 400)["code"] for path, action in refused} == {"fm_remote_error"}
    assert browse(str(outside / "secret"), "view", 404)["code"] == "not_found"
    assert browse("", "delete", 400)["code"] == "rest_missing_callback_param"
    assert (outside / "secret").exists() and (home / "alias").exists()
    assert siteops.activity("entity_type=file") == []

    siteops.admin.put(f"/sites/{shop.site_id}/environments/{shop.environment_id}", {"address": ""})
    assert browse("", expect=502)["code"] == "cli_unreachable"


def test_a_listing_does_not_wait_behind_200_slow_tasks(siteops, browse, home, shop):
    tokens = [siteops.admin.run("sleep 600", shop.environment_id, **{"async": True})["token"] for _ in range(200)]

    assert browse("")["entries"] == []

    assert [job["status"] for job in siteops.admin.get("/running")] == ["started"] * len(tokens)

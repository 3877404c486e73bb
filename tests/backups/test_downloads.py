import base64
import io
import json
import os
import re
import zipfile

import pytest

from siteops_core.backups import browsing
from siteops_core.wordpress.transfer.zips import unpack_zip
from tests.fakes.server import Answer, FakeServer
from tests.harness.clients import eventually
from tests.harness.trees import AWKWARD_NAMES, write


def mailed_link(siteops, subject):
    [mail] = eventually(lambda: [each for each in siteops.mail() if each["Subject"].startswith(subject)])
    return mail["To"], re.search(r"http://\S+", mail.get_body("plain").get_content())[0]


@pytest.mark.one_database
def test_a_backup_is_browsed_and_downloaded_and_a_snapshot_made(
    small_wordpress, backups, siteops, tmp_path, monkeypatch
):
    uploads = write(small_wordpress.path / "wp-content/uploads", dict.fromkeys(AWKWARD_NAMES, "<b>upload"))
    owner, site_id, backup = backups.owner, backups.site.site_id, backups.take()
    address = f"{backups.path}/backups/{backup['short_id']}"

    monkeypatch.setattr(browsing, "MOST_NODES", 200)
    tree = backups.follow(owner.get(address)["url"]).json
    top = {node["name"]: node for node in tree["files"]}
    [folder] = [node for node in top["wp-content"]["children"] if node["name"] == "uploads"]
    assert (folder["path"], folder["count"], folder["size"]) == ("/wp-content/uploads", 8, 72)
    assert (top["@database.sql"]["ext"], tree["omitted"]) == ("sql", True)

    def preview(path, expect=200):
        return owner.request("GET", f"{address}?file={base64.urlsafe_b64encode(path).decode()}", expect=expect)

    assert preview(b"/wp-content/uploads/caf\xe9").body == b"<b>upload"
    preview(b"/nothing", expect=404)
    preview(b"/../contents.json", expect=400)

    value = {"backup_id": backup["id"], "files": json.dumps(["/@database.sql"]), "directories": ["/wp-content/uploads"]}
    assert owner.finished(owner.command("backup_download", site_id, value=value)["token"])["ok"]
    recipient, link = mailed_link(siteops, "Your backup of")
    assert recipient == owner.email
    (tmp_path / "files.zip").write_bytes(backups.follow(link).body)
    unpack_zip(tmp_path / "files.zip", tmp_path / "out")
    assert sorted(map(os.fsencode, (tmp_path / "out/wp-content/uploads").iterdir())) == sorted(
        os.fsencode(tmp_path / "out/wp-content/uploads" / each.name) for each in uploads.iterdir()
    )
    assert b"CREATE TABLE `wp_posts`" in (tmp_path / "out/database.sql").read_bytes()
    backups.follow(link[:-1], expect=403)

    job = owner.command(
        "snapshot", site_id, value="client@example.test", notes="Handover", filters=["database", "themes"]
    )
    assert job["ok"], job
    recipient, link = mailed_link(siteops, "Your snapshot of")
    names = zipfile.ZipFile(io.BytesIO(backups.follow(link).body)).namelist()
    assert recipient == "client@example.test"
    assert [name for name in names if not name.startswith("wp-content/themes/")] == ["database.sql"]
    assert "wp-content/themes/twentytwentythree/style.css" in names
    [snapshot] = owner.get(f"/site/{site_id}/snapshots")["Production"]
    assert (snapshot["notes"], snapshot["user"]["user_id"]) == ("Handover", owner.user_id)


def test_a_snapshot_link_expires_and_a_new_one_replaces_it(siteops):
    site, other, token = siteops.add_site(), siteops.add_site(), "a" * 32
    write(siteops.data_dir / f"files/snapshots/{site.site_id}", {"shop.zip": "the zip"})
    posted = {"snapshot_id": "7", "user_id": "0", "snapshot_name": "shop.zip", "token": token, "email": ""}
    own = posted | {"environment_id": site.environment_id}

    def download(token, name="shop", expect=200):
        return siteops.anonymous.request("GET", f"/site/{site.site_id}/snapshots/7-{token}/{name}", expect=expect)

    assert siteops.ingest("snapshot-add", site.site_id, own)["snapshot"]["user"]["name"] == "System"
    assert download(token).body == b"the zip"
    download(token, name="other", expect=403)
    siteops.ingest("snapshot-add", other.site_id, posted | {"environment_id": other.environment_id}, expect=400)
    siteops.ingest("snapshot-add", site.site_id, own | {"snapshot_name": "../../secret.zip"}, expect=400)
    reused = siteops.ingest("snapshot-add", site.site_id, own | {"snapshot_name": "another.zip"}, expect=400)
    assert "is taken by shop.zip" in reused["message"] and download(token).body == b"the zip"

    siteops.ingest("snapshot-add", site.site_id, own | {"expires_at": "2020-01-01 00:00:00"})
    assert download(token, expect=403).json["code"] == "token_invalid"
    renewed = siteops.admin.get(f"/sites/{site.site_id}/snapshot-link/7")
    siteops.run_recurring("delete-old-snapshots")
    assert download(renewed["token"]).body == b"the zip"
    download(token, expect=403)

    siteops.ingest("snapshot-add", site.site_id, own | {"expires_at": "2020-01-01 00:00:00"})
    siteops.run_recurring("delete-old-snapshots")
    assert siteops.admin.get(f"/site/{site.site_id}/snapshots") == {"Production": [], "Staging": []}
    assert not list(siteops.data_dir.rglob("shop.zip"))


@pytest.mark.one_database
def test_the_archive_stores_and_shares_zips(siteops):
    siteops.configure(allow_private_hosts=["127.0.0.1"])
    siteops.start_worker()
    admin, content = siteops.admin, io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("a.txt", "a")
    whole = content.getvalue()
    with FakeServer(Answer(body=whole), Answer(body=whole), Answer(body=b"<html>Sign in")) as server:
        source = {"url": f"{server.url}/old%20site.zip?key=1"}
        outcomes = [admin.finished(admin.post("/archive/store", source)["token"])["ok"] for _ in range(3)]
    assert outcomes == [True, True, False]
    assert [each["Size"] for each in admin.get("/archive")] == [len(whole)] * 2

    link = admin.post("/archive/share", {"file": "old-site.zip"})["link"]
    assert siteops.anonymous.request("GET", link.partition("/v1")[2]).body == whole
    assert admin.post("/archive/share", {"file": "../secret.zip"}, expect=400)["code"] == "invalid_file"
    assert admin.post("/archive/store", {"url": "ftp://127.0.0.1/a.zip"}, expect=400)["code"] == "invalid_url"
    assert admin.post("/archive/store", {}, expect=400)["code"] == "missing_url"

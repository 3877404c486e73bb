"""CaptainCore's command line keeps a copy of each site's details, and posts all of it whenever it changes a key."""

import json

import pytest

from tests.harness.clients import eventually
from tests.harness.trees import write


def copy_of(siteops, site):
    return json.loads(siteops.ingest("site-get-raw", site.site_id)["site"]["details"])


def post_site(siteops, site, details):
    siteops.ingest("update-site", site.site_id, {"site_id": site.site_id, "details": json.dumps(details)})
    return siteops.admin.get("/sites")[0]


def test_an_old_copy_reports_and_clears_errors_and_undoes_no_edit(siteops, sshd):
    site = siteops.add_site(environment_vars=[{"key": "STAGE", "value": "old"}])
    siteops.admin.post(f"/sites/{site.site_id}", {"details": {"labels": ["Old"]}})
    copy = copy_of(siteops, site)
    key = siteops.admin.post("/keys", {"title": "New", "key": sshd.private_key})["key_id"]
    edits = {"key": key, "environment_vars": [{"key": "STAGE", "value": "new"}], "labels": ["New"]}
    siteops.admin.post(f"/sites/{site.site_id}", {"details": edits | {"mailgun": "mg.example.test"}})

    listed = post_site(siteops, site, copy | {"connection_errors": "SSH failed", "console_errors": ["Broken"]})

    assert (listed["connection_errors"], listed["console_errors"]) == ("SSH failed", ["Broken"])
    kept = copy_of(siteops, site)
    assert [kept[name] for name in (*edits, "mailgun")] == [str(key), *list(edits.values())[1:], "mg.example.test"]

    siteops.ingest("update-site", site.site_id, {"details": {"note": "only this"}})
    assert siteops.admin.get("/sites")[0]["connection_errors"] == "SSH failed"
    listed = post_site(siteops, site, copy)
    assert (listed["connection_errors"], listed["console_errors"]) == ("", "")


def test_an_old_copy_of_an_environment_puts_back_no_tracker_and_clears_console_errors(siteops):
    site = siteops.add_site()
    own = {"environment_id": site.environment_id}
    copy = {"fathom": [{"code": "OLD"}], "deactivated": True, "console_errors": ["Broken"]}
    siteops.ingest("update-fathom", site.site_id, own | {"fathom": [{"code": "NEW"}]})

    siteops.sync(site, details=json.dumps(copy), updated_at="2026-01-01 00:00:00")

    details = siteops.environment(site)["details"]
    assert (details["fathom"][0]["code"], details["console_errors"]) == ("NEW", ["Broken"])
    assert "deactivated" not in details

    siteops.ingest("update-environment", site.site_id, own | {"details": "{}", "updated_at": "2026-01-01 00:00:01"})
    assert "console_errors" not in siteops.environment(site)["details"]


@pytest.mark.one_database
def test_a_site_with_a_password_and_no_key_tells_the_client_to_use_it(siteops):
    site = siteops.add_site(production={"address": "shop.example.test", "username": "web", "password": "secret"})

    assert (copy := copy_of(siteops, site))["key"] == "use_password"
    assert post_site(siteops, site, copy | {"connection_errors": "SSH failed"})["connection_errors"] == "SSH failed"


@pytest.mark.one_database
def test_a_snapshot_is_mailed_with_a_link_only_if_its_zip_is_here(siteops):
    site = siteops.add_site()
    write(siteops.data_dir / f"files/snapshots/{site.site_id}", {"here.zip": "the zip"})
    posted = {"environment_id": site.environment_id, "token": "a" * 32, "email": "owner@example.test"}

    for number, name in enumerate(("elsewhere.zip", "here.zip"), 1):
        siteops.ingest("snapshot-add", site.site_id, posted | {"snapshot_id": number, "snapshot_name": name})

    texts = [mail.get_body(("plain",)).get_content() for mail in eventually(siteops.mail)]
    assert sorted(("elsewhere.zip" in text, "a" * 32 in text) for text in texts) == [(False, True), (True, False)]

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.harness.installations import CLI_TOKEN

CACHE = {"name": "cache", "title": "Cache", "status": "active", "version": "1.0"}


@pytest.mark.parametrize("token", ["", None, 7, True, [CLI_TOKEN], "wrong", "é"])
def test_without_the_token_the_endpoint_does_not_exist(siteops, token):
    error = siteops.admin.post("/api", {"command": "token", "token": token}, expect=404)

    assert (error["code"], error["message"]) == ("token_invalid", "Invalid Token")


def test_an_unknown_site_or_command_is_refused(siteops):
    assert siteops.ingest("sync-data", 10**12, expect=404)["message"] == f"Invalid Command for {10**12}"
    assert siteops.ingest("sync-data", {"a": 1}, expect=404)["code"] == "command_invalid"
    assert siteops.ingest("import-quicksaves", expect=400)["code"] == "invalid_command"
    assert siteops.ingest(["sync-data"], expect=400)["code"] == "invalid_command"
    assert "site_id" in siteops.ingest("site-delete", expect=400)["message"]


def test_a_shell_clients_strings_are_stored_as_the_inventory(siteops):
    site = siteops.add_site()
    data = {
        "environment_id": str(site.environment_id),
        "plugins": json.dumps([CACHE]),
        "themes": "[]",
        "core": "6.8",
        "subsite_count": "",
        "core_verify_checksums": "0",
        "details": json.dumps({"php_version": "8.2", "restic_cache": "512"}),
        "updated_at": "2026-01-01 00:00:00",
    }

    answer = siteops.ingest("sync-data", str(site.site_id), data, environment="production")

    stored = siteops.environment(site)
    assert (stored["plugins"], stored["core"], stored["core_verify_checksums"]) == ([CACHE], "6.8", 0)
    assert json.loads(answer["environment"]["details"]) == stored["details"]
    [listed] = siteops.admin.get("/sites")[0]["environments"]
    assert (listed["php_version"], listed["restic_cache"]) == ("8.2", 512)


def test_what_a_post_leaves_out_stays(siteops):
    site = siteops.add_site()
    siteops.sync(site, plugins=[CACHE], core="6.8", details={"db_size": "1", "kept": True})

    siteops.sync(site, token="basic", details={"db_size": "2"})

    stored = siteops.environment(site)
    assert (stored["plugins"], stored["core"], stored["details"]) == ([CACHE], "6.8", {"db_size": "2", "kept": True})


@pytest.mark.parametrize(
    ("home_url", "name"),
    [
        ("https://www.example.com/", "example.com"),
        ("https://awww.example.com", "awww.example.com"),
        ("http://shop.www.example.com/blog", "shop.www.example.com/blog"),
    ],
)
def test_only_productions_sync_names_the_site(siteops, home_url, name):
    site = siteops.add_site(staging={})

    siteops.sync(site, home_url=home_url)
    siteops.sync(site, environment_id=site.staging_id, home_url="https://staging.test")
    siteops.ingest("update-environment", site.site_id, {"home_url": "https://other.test"}, environment="Production")

    assert siteops.admin.get("/sites")[0]["name"] == name


def test_twenty_merges_at_once_lose_no_key(siteops):
    site = siteops.add_site()

    def merge(number):
        details = {"details": {f"key{number}": number}}
        siteops.ingest("update-environment", site.site_id, {"environment_id": site.environment_id, **details})
        siteops.ingest("update-site", site.site_id, details)

    with ThreadPoolExecutor(20) as pool:
        list(pool.map(merge, range(20)))

    expected = {f"key{number}": number for number in range(20)}
    assert siteops.environment(site)["details"] == expected
    assert siteops.ingest("update-site", site.site_id, {"details": {}})["site"]["details"].items() >= expected.items()


@pytest.mark.parametrize(
    "wrong",
    [
        {"plugins": "Fatal error"},
        {"plugins": ""},
        {"themes": '{"a": 1}'},
        {"details": "[1]"},
        {"details": '{"a": "\\u0000"}'},
        {"home_url": "javascript:alert(1)"},
        {"storage": "9" * 30},
    ],
    ids=str,
)
def test_a_bad_value_is_named_and_changes_nothing(siteops, wrong):
    site = siteops.add_site()
    siteops.sync(site, plugins=[CACHE], core="6.8")
    before = siteops.environment(site)

    error = siteops.ingest(
        "sync-data", site.site_id, {"environment_id": site.environment_id, "core": "7"} | wrong, expect=400
    )

    assert error["message"].startswith(next(iter(wrong)))
    assert siteops.environment(site) == before


@pytest.mark.parametrize("command", ["sync-data", "update-environment", "usage-update"])
def test_another_sites_environment_is_refused(siteops, command):
    site, other = siteops.add_site(), siteops.add_site()

    siteops.ingest(command, site.site_id, {"environment_id": other.environment_id, "storage": 5}, expect=400)

    assert siteops.environment(other)["storage"] == 0


def test_an_unknown_field_is_ignored_and_named(siteops):
    site = siteops.add_site()

    answer = siteops.sync(site, core="6.8", colour="red", host_key="ssh-ed25519 AAAA")

    assert answer["ignored"] == ["colour", "host_key"]
    assert "colour" in answer["response"]
    assert (siteops.environment(site)["core"], siteops.environment(site)["host_key_fingerprint"]) == ("6.8", "")


def test_an_older_reading_never_overwrites_a_newer_one(siteops):
    site = siteops.add_site()

    siteops.sync(site, core="6.8", collected_at="2024-05-01T10:00:00Z")
    siteops.sync(site, core="6.7", collected_at="2024-05-01T11:59:00+02:00")

    assert siteops.environment(site)["core"] == "6.8"


def test_a_clients_stale_details_do_not_undo_what_people_set(siteops):
    site = siteops.add_site()
    siteops.admin.post(f"/sites/{site.site_id}", {"details": {"removed": True}})
    stale = {"removed": False, "backup_settings": {"active": False}, "mailgun": "mg.example.test", "key": ""}

    siteops.ingest("update-site", site.site_id, {"name": "renamed.test", "details": json.dumps(stale)})

    full = siteops.admin.get(f"/sites/{site.site_id}")
    assert (full["name"], full["mailgun"]) == ("renamed.test", "mg.example.test")
    assert (full["removed"], full["backup_settings"]["active"]) == (True, True)


@pytest.mark.parametrize("visits", [0, "0", "", None])
def test_usage_without_visits_keeps_the_last_count(siteops, visits):
    site = siteops.add_site()
    usage = {"environment_id": site.environment_id}
    siteops.ingest("usage-update", site.site_id, usage | {"storage": "1", "visits": "70"})

    answer = siteops.ingest("usage-update", site.site_id, usage | {"storage": 5 * 2**40, "visits": visits})

    [listed] = siteops.admin.get("/sites")
    assert (listed["storage"], listed["visits"], answer["environment"]["visits"]) == (5 * 2**40, 70, "70")


def test_a_site_token_is_stored_encrypted_and_site_delete_erases_the_row(siteops):
    site = siteops.add_site()
    siteops.sync(site, plugins=[CACHE])

    assert siteops.ingest("token", site.site_id, token_key="key-of-the-site")["response"]
    assert "key-of-the-site" not in siteops.stored_text()
    assert siteops.admin.post("/cli/connect")["sites"][0]["token"] == "key-of-the-site"
    siteops.ingest("site-delete", site.site_id)

    siteops.admin.get(f"/sites/{site.site_id}", expect=403)
    assert siteops.admin.post("/filters/sites", {"plugins": ["cache"]}) == {"results": []}

import json

import pyotp

from siteops_core.base.caller import Right
from siteops_core.base.web.endpoints import Endpoint, Mode

ONLY_LOOK = {
    "POST /connection-checks",
    "POST /listen-processes",
    "POST /plugin-diff-preview",
    "POST /providers/{provider}/check-verification",
    "POST /report/preview",
    "POST /site/{site_id}/analytics",
    "POST /sites/{site_id}/{environment}/logs/fetch",
}


def test_every_route_that_may_change_something_is_logged(siteops):
    """The access test calls each of them, and looks for the entry."""
    routes = [each for each in siteops.installation.declared.all(Endpoint) if each.needs is not Right.PUBLIC]
    changing = [
        each for each in routes if each.mode is Mode.WRITES or (each.method != "GET" and each.mode is not Mode.READS)
    ]

    assert {f"{each.method} {each.path}" for each in changing if not each.logged} == ONLY_LOOK


def test_code_and_commands_are_in_the_sites_log_even_when_the_wait_ends_first(siteops):
    siteops.configure(wait_seconds=0.001)
    site = siteops.add_site()
    member = siteops.user(account=site.account_id)
    recipe_id = member.post("/recipes", {"title": "Tidy", "content": "echo s3cret"})[0]["recipe_id"]

    member.post("/run/code", {"code": "echo s3cret", "environments": [site.environment_id]}, expect=504)
    member.command("recipe", site.site_id, value=recipe_id, **{"async": True})
    member.command("backup", site.site_id, **{"async": True})

    ran = member.get("/activity-logs?action=executed")["items"][::-1]
    assert [each["description"].split(" on ")[0] for each in ran] == ["Ran code", "Ran recipe", "Ran backup"]
    assert {(each["user_id"], each["entity_id"]) for each in ran} == {(member.user_id, site.site_id)}
    assert ran[1]["context"]["recipe_id"] == recipe_id
    assert "s3cret" not in json.dumps(siteops.activity())


def test_changes_are_logged_with_old_and_new_values_and_no_secret(siteops):
    site, admin = siteops.add_site(), siteops.admin
    schedule = admin.post("/scheduled-reports", {"site_ids": [site.site_id], "recipient": "a@example.test"})["id"]
    before = len(siteops.activity())

    admin.put(f"/scheduled-reports/{schedule}", {"recipient": "b@example.test"})
    admin.put(f"/sites/{site.site_id}/environments/{site.environment_id}", {"port": 2222, "password": "s3cret"})
    admin.post("/configurations", {"configurations": {"name": "Acme", "emails": {"password": "s3cret"}}})
    admin.put("/me/profile", {"email": "new@example.test", "new_password": "s3cret and long"})
    issued = admin.post("/me/application-passwords", {"name": "Script"})["password"]
    totp = pyotp.parse_uri(admin.post("/me/tfa_activate")["url"])
    admin.post("/me/tfa_validate", {"token": totp.now()})
    admin.post("/me/tfa_deactivate")
    admin.put(f"/scheduled-reports/{schedule}", {"recipient": "no address"}, expect=400)

    entries = siteops.activity()[before:]
    report, login, brand, password, email, script, *two_factor = (each["context"] for each in entries)
    assert report["changes"][0]["old"]["recipient"] == "a@example.test"
    assert report["changes"][0]["new"]["recipient"] == "b@example.test"
    assert login["changes"][0]["old"] == {"port": 22, "password": None}
    assert login["changes"][0]["new"] == {"port": 2222, "password": "(hidden)"}
    assert brand["new"] == {"name": "Acme", "emails": {"password": "(hidden)"}}
    assert (password, entries[3]["description"]) == ({}, "Set the password of admin")
    assert email == {"old": "admin@example.test", "new": "new@example.test"}
    assert script["changes"][0]["new"]["name"] == "Script"
    assert [each["route"] for each in two_factor] == [
        f"POST /me/tfa_{each}" for each in ("activate", "validate", "deactivate")
    ]
    assert {each["user_id"] for each in entries} == {admin.user_id}
    assert not [secret for secret in ("s3cret", issued, totp.secret, "argon2") if secret in json.dumps(entries)]

def test_identity_changes_are_checked_and_logged(siteops):
    site, _ = siteops.add_site("shop"), siteops.add_site("taken")
    path = f"/sites/{site.site_id}/identity"

    assert siteops.admin.put(path, {"name": " "}, expect=400)["errors"]
    assert siteops.admin.put(path, {"site": "store"}, expect=400)["code"] == "missing_name"
    siteops.admin.put(path, {"name": "Store", "site": "taken"}, expect=400)
    changed = siteops.admin.put(path, {"name": "https://www.store.test/", "site": "Store", "key": ""})["site"]

    assert (changed["name"], changed["site"]) == ("store.test", "store")
    assert siteops.activity("action=updated")[-1]["context"]["old"] == {"name": "shop.example.test", "site": "shop"}


def test_an_update_keeps_what_is_absent_and_replaces_the_environments(siteops):
    site = siteops.add_site(production={"username": "web", "password": "kept"}, staging={})

    def update(**fields):
        siteops.admin.put("/sites/update", {"value": {"site_id": site.site_id, **fields}})
        return siteops.admin.get(f"/sites/{site.site_id}")

    shown = update(environment_vars=[{"key": "A", "value": "1"}])
    assert (len(shown["environments"]), shown["environment_vars"]) == (2, [{"key": "A", "value": "1"}])
    [production] = update(environments=[])["environments"]
    shown = update(environments=[{"environment_id": site.environment_id, "port": "2222"}, {"address": "new.test"}])

    assert production["environment_id"] == site.environment_id
    assert [(each["environment"], each["port"], each["password"]) for each in shown["environments"]] == [
        ("Production", "2222", "kept"),
        ("Staging", "22", ""),
    ]
    assert shown["environment_vars"] == [{"key": "A", "value": "1"}]
    assert [entry["action"] for entry in siteops.activity()] == ["created", "updated", "deleted", "updated", "created"]


def test_one_wrong_change_in_a_list_makes_none(siteops):
    first, second = siteops.add_site("first"), siteops.add_site("second")
    rename = {"site_id": first.site_id, "name": "Renamed"}
    foreign = {"site_id": second.site_id, "environments": [{"environment_id": first.environment_id, "port": 1}]}

    siteops.admin.put("/sites/update", {"value": [rename, foreign]}, expect=400)
    assert siteops.admin.get("/sites/first")["name"] == "first.example.test"

    for body in ({"value": [rename]}, [rename]):
        assert siteops.admin.put("/sites/update", body) == [{"response": "Updated Renamed.", "site_id": first.site_id}]


def test_a_site_is_found_by_its_domain_taken_literally(siteops):
    site = siteops.add_site(production={"address": "host.test", "username": "web"})
    siteops.sync(site, home_url="https://www.Shop.test/")

    for domain in ("shop.test", "http://WWW.shop.test/"):
        found = siteops.admin.get(f"/site-lookup?domain={domain}")
        assert (found["environment_id"], found["ssh_connection"]) == (site.environment_id, "ssh web@host.test -p 22")
    siteops.admin.get("/site-lookup?domain=sh_p.test", expect=404)
    assert siteops.admin.get("/site-lookup", expect=400)["code"] == "missing_domain"

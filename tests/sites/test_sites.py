import pytest
from pydantic import TypeAdapter

from siteops_core.sites.replies import SiteListing


def new_site(account, **changes):
    environments = [{"environment": "production", "address": "Host.example.test", "port": "2222", "username": "web"}]
    return {
        "name": "shop.test",
        "site": "shop",
        "account_id": account,
        "provider": "ssh",
        "environments": environments,
    } | changes


def test_an_added_site_is_listed_and_found_by_id_or_slug(siteops):
    account = siteops.account("Agency")
    body = new_site(str(account), name=" https://www.shop.test/ ")
    body["environments"].append({"environment": "Staging", "address": ""})

    site_id = siteops.admin.post("/sites", {"site": body})["site_id"]

    [listed] = siteops.admin.get("/sites")
    full = siteops.admin.get("/sites/shop")
    assert (listed["site_id"], listed["name"], listed["removed"]) == (site_id, "shop.test", False)
    assert not {"token", "details", "status"} & listed.keys()
    assert full == siteops.admin.get(f"/sites/{site_id}")
    assert [each["ssh"] for each in full["environments"]] == ["ssh web@host.example.test -p 2222"]
    assert full["backup_settings"] == {"active": True, "interval": "daily", "mode": "direct"}
    assert siteops.admin.get("/sites/shop?field=name") == {"format": "field", "data": "shop.test"}
    shared_with = siteops.admin.get(f"/sites/{site_id}/details")["shared_with"]
    assert [each["name"] for each in shared_with] == ["Agency", "shop.test"]


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        ({"name": " "}, "name"),
        ({"site": "12345"}, "site"),
        ({"site": "cli"}, "site"),
        ({"site": "Fetch"}, "site"),
        ({"site": "ab"}, "site"),
        ({"site": "a/b/c"}, "site"),
        ({"site": "TAKEN"}, "site"),
        ({"account_id": 10**12}, "account_id"),
        ({"account_id": True}, "account_id"),
        ({"shared_with": [10**12]}, "shared_with"),
        ({"key": 10**12}, "key"),
        ({"environment_vars": '[{"key": "A", "value": "a\\u0000"}]'}, "environment_vars.0.value"),
        ({"provider": "nobody"}, "provider"),
        ({"environments": [{"environment": "Staging", "address": "a.test"}]}, "environments"),
        ({"environments": [{"environment": "Production", "port": "ssh"}]}, "environments.0.port"),
        ({"environments": [{"environment": "Production", "address": "-oProxyCommand=x"}]}, "environments.0.address"),
        ({"environment_vars": [{"key": "A;B", "value": "x"}]}, "environment_vars.0.key"),
    ],
)
def test_a_wrong_field_is_named_and_nothing_is_added(siteops, changes, field):
    account = siteops.add_site("taken").account_id

    error = siteops.admin.post("/sites", new_site(account, **changes), expect=400)

    assert error["errors"][0].startswith(f"{field}: ")
    assert (len(siteops.admin.get("/sites")), len(siteops.admin.get("/accounts"))) == (1, 1)


def test_the_listing_has_exactly_its_described_fields_whatever_they_hold(siteops):
    site = siteops.add_site("zebra", name='Zébra "\\ shop', staging={})
    siteops.add_site("aardvark")
    siteops.admin.post(f"/sites/{site.site_id}/environments", {"environment": "dev"})
    details = {"labels": [{"text": "[1]"}], "console_errors": "[]", "removed": True}
    siteops.admin.post(f"/sites/{site.site_id}", {"details": details})

    listed = siteops.admin.get("/sites")

    assert TypeAdapter(list[SiteListing]).validate_python(listed, strict=True) == listed
    assert [each["name"] for each in listed] == ["aardvark.example.test", 'Zébra "\\ shop']
    assert listed[1].items() >= details.items() and listed[1]["outdated"] is False
    assert listed[1]["updated_at"] == siteops.admin.get("/sites/zebra")["updated_at"]
    assert [each["environment"] for each in listed[1]["environments"]] == ["Production", "Staging", "Dev"]
    assert siteops.admin.get("/sites?per_page=1&page=2") == listed[1:]


def test_no_route_can_be_mistaken_for_a_slug(siteops):
    account = siteops.account()
    paths = [path.split("/") for path in siteops.anonymous.get("/openapi.json")["paths"]]

    for word in {parts[2] for parts in paths if parts[1] == "sites" and len(parts) > 2 and "{" not in parts[2]}:
        siteops.admin.post("/sites", new_site(account, site=word), expect=400)


def test_a_site_is_reached_through_its_payer_its_customer_or_a_share(siteops):
    payer, customer, friend, other = (siteops.account() for _ in range(4))
    site = siteops.add_site(account=payer, customer_id=customer, shared_with=[friend])
    siteops.sync(site, token="signs-logins")

    for account in (payer, customer, friend):
        member = siteops.user(account=account, level="sites-only")
        assert [each["site_id"] for each in member.get("/sites")] == [site.site_id]
        assert "token" not in member.get(f"/sites/{site.site_id}")["environments"][0]
    assert siteops.environment(site)["token"] == "signs-logins"
    for outsider in (siteops.user(), siteops.user(account=other), siteops.user(account=payer, level="domains-only")):
        assert outsider.get("/sites") == outsider.get("/environments") == []
        assert outsider.post("/sites/fetch", {"post_ids": [site.site_id]}) == []
        assert outsider.get(f"/sites/{site.site_id}", expect=403) == outsider.get("/sites/unknown", expect=403)
        outsider.post("/sites/fetch", {"post_id": site.site_id}, expect=403)
        outsider.delete(f"/sites/{site.site_id}", expect=403)


def test_a_deleted_site_is_kept_and_can_be_brought_back(siteops):
    site = siteops.add_site()
    member = siteops.user(account=site.account_id)

    member.delete(f"/sites/{site.site_id}")

    assert member.get("/sites") == siteops.admin.get("/sites") == []
    member.get(f"/sites/{site.site_id}", expect=403)
    assert siteops.admin.get(f"/sites/{site.site_id}")["status"] == "inactive"
    siteops.admin.post(f"/sites/{site.site_id}/reactivate")
    assert len(member.get("/sites")) == 1
    assert [item["action"] for item in siteops.activity()] == ["created", "deleted", "updated"]


def test_a_customer_may_only_ask_for_removal_which_tells_the_operator_once(siteops):
    site = siteops.add_site("shop")
    member, path = siteops.user(account=site.account_id), f"/sites/{site.site_id}"

    member.post(path, {"details": {"removed": True, "queue": "mine"}}, expect=403)
    member.post(path, {"details": {"removed": True}})
    member.post(path, {"details": {"removed": "true"}})
    assert member.get("/sites")[0]["removed"] is True
    member.post(path, {"details": {"removed": False}})

    assert [item["action"] for item in siteops.activity()] == ["created", "requested_removal", "cancelled_removal"]
    assert [(mail["To"], mail["Subject"]) for mail in siteops.mail()] == [
        ("admin@example.test", "Site removal request: shop.example.test"),
        ("admin@example.test", "Site removal cancelled: shop.example.test"),
    ]


def test_an_administrator_merges_details(siteops):
    site = siteops.add_site()

    siteops.admin.post(f"/sites/{site.site_id}", {"details": {"labels": ["vip"], "note": {"any": "thing"}}})
    siteops.admin.post(f"/sites/{site.site_id}", {"details": {"environment_vars": [{"key": "A", "value": "1"}]}})

    [summary] = siteops.admin.post("/sites/fetch", {"post_id": site.site_id})
    assert summary["environment_vars"] == [{"key": "A", "value": "1"}]
    assert siteops.admin.get("/sites")[0]["labels"] == ["vip"]
    edits = [row["context"]["keys"] for row in siteops.activity("action=updated")]
    assert edits == [["labels", "note"], ["environment_vars"]]


def test_wordpress_users_come_by_role_and_then_login(siteops):
    site = siteops.add_site()
    users = [("zed", "administrator"), ("bob", "editor"), ("amy", "editor")]
    siteops.sync(site, users=[{"ID": 1, "user_login": login, "roles": role} for login, role in reversed(users)])

    listed = siteops.admin.get(f"/sites/{site.site_id}/users")

    assert [user["user_login"] for user in listed["Production"]] == ["zed", "amy", "bob"]
    assert listed["Staging"] == []

from siteops_core.base.web.endpoints import Endpoint


def test_what_is_left_out_of_a_change_stays(siteops):
    site, admin = siteops.add_site(), siteops.admin
    here, account = f"/sites/{site.site_id}", f"/accounts/{site.account_id}"
    window = {"start": "22:00", "end": "04:00", "days": ["sat"], "timezone": "UTC"}

    admin.put(f"{here}/settings", {"value": {"updates_enabled": False, "updates_exclude_plugins": ["shop"]}})
    admin.put(f"{here}/settings", {"value": {"updates_window": window}})
    for change in ({"active": False}, {"interval": "weekly"}):
        admin.post(here, {"details": {"backup_settings": change}})
    for change in ({"name": "Gold", "price": 9, "limits": {"sites": 3}}, {"limits": {"storage": 5}}):
        admin.put(f"{account}/plan", {"plan": change})
    for change in ({"timezone": "UTC"}, {"email": "web@example.test"}):
        admin.put(f"{account}/defaults", change)
        admin.put("/defaults/global", change)
    for change in ({"city": "Oslo"}, {"company": "Acme"}):
        admin.put("/billing/update", {"address": change})
    for change in ({"primary": "#111"}, {"accent": "#222"}):
        admin.post("/configurations", {"configurations": {"colors": change}})

    rules, shown = admin.get(f"{here}/settings"), admin.get(account)["account"]
    assert (rules["updates_enabled"], rules["updates_exclude_plugins"], rules["updates_window"]) == (
        False,
        ["shop"],
        window,
    )
    assert admin.get(here)["backup_settings"] == {"active": False, "interval": "weekly", "mode": "direct"}
    assert (shown["plan"]["name"], *map(str, shown["plan"]["limits"].values())) == ("Gold", "3", "5", "")
    assert shown["defaults"]["timezone"] == admin.get("/defaults")["timezone"] == "UTC"
    assert admin.get("/billing")["address"]["city"] == "Oslo"
    assert admin.get("/configurations")["colors"]["primary"] == "#111"


def test_a_stale_change_is_refused_and_told_what_changed(siteops):
    site, admin = siteops.add_site(), siteops.admin
    here, account = f"/sites/{site.site_id}", f"/accounts/{site.account_id}"
    plans = {"configurations": {"hosting_plans": [{"name": "Gold", "price": 9}]}}
    recipe = admin.post("/recipes", {"title": "A", "content": "true"})[0]["recipe_id"]
    report = admin.post("/scheduled-reports", {"site_ids": [site.site_id], "recipient": "a@example.test"})["id"]
    audit = f"/site-audits/{admin.post('/site-audits', {'site_id': site.site_id})['site_audit_id']}"
    finding = admin.post(f"{audit}/findings", {"title": "A"})["site_audit_finding_id"]
    siteops.configure(allow_private_hosts=["127.0.0.1"])
    hook = siteops.admin.post("/webhooks", {"url": "http://127.0.0.1/", "enabled": False})["webhook_id"]
    user, admin = f"/users/{siteops.user().user_id}", siteops.admin
    whole = {"value": {"site_id": site.site_id, "environments": [{"environment": "Production", "monitor_enabled": 0}]}}
    domain = admin.post("/domains", {"name": "a.example", "create_dns_zone": False})["domain_id"]
    edits = [
        (f"/domain/{domain}", f"PUT /domains/{domain}/account", {"account_ids": [site.account_id]}, "account_ids"),
        (here, f"PUT {here}/fathom", {"value": {"fathom": [{"code": "A", "domain": "a.test"}]}}, "Production trackers"),
        (f"/recipes/{recipe}", f"PUT /recipes/{recipe}", {"content": "false"}, "content"),
        (f"/scheduled-reports/{report}", f"PUT /scheduled-reports/{report}", {"interval": "yearly"}, "interval"),
        (f"/webhooks/{hook}", f"PUT /webhooks/{hook}", {"events": ["job.*"]}, "events"),
        (user, f"PUT {user}", {"account_ids": [site.account_id]}, "account_ids"),
        (audit, f"PUT {audit}", {"summary": "Fine"}, "summary"),
        (audit, f"PUT {audit}/findings/{finding}", {"title": "B"}, f"finding {finding}"),
        (here, "PUT /sites/update", whole, "Production settings"),
        ("/configurations", "POST /configurations", plans, "hosting_plans"),
        ("/defaults", "PUT /defaults/global", {"timezone": "UTC"}, "timezone"),
        (account, f"PUT {account}/defaults", {"timezone": "UTC"}, "defaults"),
        (f"/subscriptions/{site.account_id}", f"PUT {account}/plan", {"plan": {"price": 5}}, "price"),
        ("/billing", "PUT /billing/update", {"address": {"city": "Oslo"}}, "city"),
        (f"{here}/settings", f"PUT {here}/settings", {"value": {"updates_core": "none"}}, "updates_core"),
        (here, f"PUT {here}/environments/{site.environment_id}", {"password": "new"}, "Production login"),
        (here, f"POST {here}/backup", {"settings": {"active": False}}, "backup_settings"),
        (f"{here}/details", f"PUT {here}/accounts", {"shared_with": [siteops.account()]}, "shared_with"),
    ]
    for source, route, body, field in edits:
        read = {"If-Match": admin.request("GET", source).headers["ETag"]}
        admin.request(*route.split(), body, headers=read)

        refusal = admin.request(*route.split(), body, headers=read, expect=409).json

        assert (refusal["code"], refusal["changed"]) == ("stale_version", [field])
    routes = [each for each in siteops.installation.declared.all(Endpoint) if each.versioned]
    assert {each.versioned for each in routes if each.method == "GET"} == {
        each.versioned for each in routes if each.method != "GET"
    }


def test_one_stale_site_stops_a_change_of_many(siteops):
    admin, ids = siteops.admin, [siteops.add_site().site_id for _ in range(2)]
    read = [admin.request("GET", f"/sites/{each}").headers["ETag"] for each in ids]
    change = {"value": [{"site_id": each, "name": "Old form"} for each in ids]}
    admin.put(f"/sites/{ids[1]}/identity", {"name": "Newer"})

    admin.request("PUT", "/sites/update", change, headers={"If-Match": read[0]}, expect=400)
    admin.request("PUT", "/sites/update", change, headers={"If-Match": ", ".join(read)}, expect=409)

    assert "Old form" not in [each["name"] for each in admin.get("/sites")]


def test_the_log_has_the_old_and_new_billing_address_and_preferences(siteops):
    for city, is_on in (("Oslo", True), ("Bergen", False)):
        siteops.admin.put("/billing/update", {"address": {"city": city}})
        siteops.admin.post("/me/email-subscriber", {"enabled": is_on})

    preference, address = (each["context"] for each in siteops.admin.get("/activity-logs")["items"][:2])

    assert address == {"old": {"city": "Oslo"}, "new": {"city": "Bergen"}}
    assert [(each["old"], each["new"]) for each in preference["changes"]] == [
        ({"email_subscriber": True}, {"email_subscriber": False})
    ]


def test_a_name_that_a_person_gave_survives_a_sync(siteops):
    named, plain, renamed = siteops.add_site(name="The Bakery"), siteops.add_site(), siteops.add_site()
    siteops.admin.put(f"/sites/{renamed.site_id}/identity", {"name": "soon.example.test"})

    def name_after_sync(site, home_url="https://www.now.example.test"):
        siteops.sync(site, home_url=home_url)
        return siteops.admin.get(f"/sites/{site.site_id}")["name"]

    assert [*map(name_after_sync, (named, plain, renamed))] == ["The Bakery", "now.example.test", "soon.example.test"]
    siteops.admin.put(f"/sites/{renamed.site_id}/identity", {"name": "now.example.test"})
    assert name_after_sync(renamed, "https://later.example.test") == "later.example.test"

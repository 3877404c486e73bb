from siteops_core.organization.users.models import User
from siteops_core.organization.users.preferences import subscription_link
from tests.harness.browsers import PASSWORD, Browser, link_in


def test_an_administrator_adds_a_user_who_sets_a_password_from_the_mail(siteops):
    first, second = siteops.account(), siteops.account()
    new = {"login": "Editor", "email": "editor@example.test", "first_name": "The", "last_name": "Editor"}

    siteops.admin.post("/users", new | {"account_ids": [999_999]}, expect=400)
    user_id = siteops.admin.post("/users", new | {"account_ids": [first]})["user_id"]
    siteops.admin.post("/users", new, expect=400)
    [mail] = siteops.mail()
    (browser := Browser(siteops)).submit(link_in(mail), password=PASSWORD)
    browser.sign_in("editor")
    changed = siteops.admin.put(f"/users/{user_id}", {"user_id": siteops.admin.user_id, "account_ids": [second]})

    assert (changed["name"], changed["roles"]) == ("The Editor", ["subscriber"])
    assert browser.get(f"/users/{user_id}/accounts") == [second]
    assert [user["username"] for user in siteops.admin.get("/users")] == ["admin", "editor"]
    assert browser.get("/users") == []
    siteops.admin.put(f"/users/{user_id}", {"email": siteops.admin.email}, expect=400)
    siteops.admin.get("/users/999999", expect=404)


def test_replacing_a_users_accounts_keeps_levels_and_owners(siteops):
    owned, other = siteops.account(), siteops.account()
    owner = siteops.user(account=owned, level="full-billing")

    siteops.admin.put(f"/users/{owner.user_id}", {"account_ids": [other]}, expect=403)
    siteops.admin.put(f"/users/{owner.user_id}", {"account_ids": [owned, other]})

    assert [owner.get(f"/accounts/{each}")["level"] for each in (owned, other)] == ["full-billing", "full"]


def test_a_new_address_is_confirmed_by_its_mail_and_the_old_one_is_told(siteops):
    user = siteops.user("user")

    user.put("/me/profile", {"email": siteops.admin.email}, expect=400)
    user.put("/me/profile", {"new_password": "12345678"}, expect=400)
    profile = user.put("/me/profile", {"display_name": "Named", "email": "New@example.test", "new_password": ""})

    assert profile == {
        "profile": {"display_name": "Named", "first_name": "", "last_name": "", "email": "new@example.test"}
    }
    mails = {mail["To"]: mail for mail in siteops.mail()}
    assert mails["user@example.test"]["Subject"] == "Your email address was changed"
    assert not user.get("/me")["email_confirmed"]
    Browser(siteops).submit(link_in(mails["new@example.test"]))
    assert user.get("/me")["email_confirmed"]


def test_application_passwords_are_made_rotated_and_revoked(siteops):
    user = siteops.user("user")

    def status(issued):
        return (
            siteops.client(username="user", password=issued["password"]).request("GET", "/me", expect=None).status_code
        )

    user.post("/me/application-password/rotate", expect=400)
    first, named = user.post("/me/application-password"), user.post("/me/application-passwords", {"name": "Laptop"})
    user.post("/me/application-password", expect=400)
    rotated = user.post("/me/application-password/rotate")
    assert (status(first), status(rotated)) == (401, 200)
    listed = [(each["name"], bool(each["last_used"])) for each in user.get("/me/application-passwords")]
    assert listed == [("Tests", True), ("Laptop", False), ("SiteOps API", True)]

    user.delete("/me/application-password")
    user.delete(f"/me/application-passwords/{named['uuid']}")

    assert (status(named), status(rotated)) == (401, 401)
    user.delete("/me/application-password", expect=400)


def test_pins_and_preferences_are_kept(siteops):
    own, foreign = siteops.add_site(), siteops.add_site()
    user = siteops.user(account=own.account_id)
    pins = [{"site_id": site.site_id, "environment_id": site.environment_id} for site in (own, foreign, own)]

    assert user.post("/me/pins", {"site_id": 1}, expect=400)["code"] == "invalid_data"
    assert user.post("/me/pins", pins)["pins"] == pins[:1]
    assert user.post("/me/legacy-ui", {"enabled": "true"}) == {"legacy_ui": True}

    assert (user.get("/me")["pins"], user.get("/me")["legacy_ui"]) == (pins[:1], True)


def test_a_newsletters_link_unsubscribes_and_offers_the_way_back(siteops):
    user, browser = siteops.user(), Browser(siteops)
    user.post("/me/email-subscriber", {"enabled": True})
    with siteops.installation.reading() as ctx:
        link = subscription_link(ctx, ctx.db.get_one(User, user.user_id), "unsubscribe")

    for other_id in (siteops.admin.user_id, "junk"):
        assert "does not work" in browser.open(link.replace(f"id={user.user_id}", f"id={other_id}"))
    page = browser.open(link)
    assert user.get("/me")["roles"] == ["subscriber"]
    browser.open(page.html.a["href"])
    assert user.get("/me")["roles"] == ["subscriber", "email_subscriber"]


def test_the_api_docs_list_what_the_caller_may_use(siteops):
    markdown = siteops.user().request("GET", "/me/api-docs")

    assert "attachment" in markdown.headers["Content-Disposition"]
    assert "| `GET /sites` |" in markdown.text and "/keys" not in markdown.text
    assert "<td><code>GET /keys</code></td>" in siteops.admin.get("/me/api-docs?format=html")["html"]


def test_an_administrator_who_is_deleted_loses_all_access_and_their_work_stays(siteops):
    site = siteops.add_site()
    leaver = siteops.user("leaver", account=site.account_id, is_admin=True)
    browser = Browser.of(siteops, leaver)
    leaver.post("/process-logs", {"site_ids": [site.site_id], "description": "Moved the shop"})
    run_at = {"date": "2090-01-01", "time": "12:00", "timezone": "UTC"}
    leaver.post("/scripts/schedule", {"environment_id": site.environment_id, "code": "true", "run_at": run_at})

    siteops.admin.delete(f"/users/{leaver.user_id}")

    leaver.get("/me", expect=401)
    browser.get("/me", expect=401)
    assert [entry["author"] for entry in siteops.admin.get(f"/sites/{site.site_id}/timeline")] == ["leaver"]
    assert siteops.environment(site)["scheduled_scripts"] == []
    assert siteops.activity("action=deleted")[-1]["description"] == "Deleted the user leaver"


def test_deleting_a_user_leaves_an_administrator_and_each_owner(siteops):
    owner = siteops.user(account=siteops.account(), level="full-billing")

    assert "another" in siteops.admin.delete(f"/users/{siteops.admin.user_id}", expect=403)["message"]
    assert "owner first" in siteops.admin.delete(f"/users/{owner.user_id}", expect=403)["message"]


def test_the_reports_that_an_administrator_scheduled_outlast_them(siteops):
    site, leaver = siteops.add_site(), siteops.user(is_admin=True)
    leaver.post("/scheduled-reports", {"site_ids": [site.site_id], "recipient": "client@example.test"})

    siteops.admin.delete(f"/users/{leaver.user_id}")

    [kept] = siteops.admin.get("/scheduled-reports")
    assert (kept["recipient"], kept["user_id"]) == ("client@example.test", siteops.admin.user_id)

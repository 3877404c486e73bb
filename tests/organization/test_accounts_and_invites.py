from datetime import timedelta
from urllib.parse import parse_qsl, urlsplit

import pytest

from siteops_core.base.clock import now
from siteops_core.organization.accounts.models import Account
from siteops_core.providers.models import Provider
from siteops_core.sites.models import Site
from tests.harness.browsers import PASSWORD, Browser, link_in


@pytest.fixture
def account(siteops):
    return siteops.account("Shop")


@pytest.fixture
def owner(siteops, account):
    return siteops.user("owner", account=account, level="full-billing")


def invite(siteops, owner, account, email, level=None):
    owner.post(f"/accounts/{account}/invites", {"invite": email, "level": level or ""})
    return dict(parse_qsl(urlsplit(link_in(siteops.mail()[-1])).query))


def levels(client, account):
    return {user["name"]: user["level"] for user in client.get(f"/accounts/{account}")["users"]}


def test_an_account_shows_its_usage_as_far_as_the_level_reaches(siteops, account, owner):
    sites = [siteops.add_site(slug, account=account, staging={}) for slug in ("hosted", "managed", "retired")]
    for site in sites:
        for environment_id in (site.environment_id, site.staging_id):
            siteops.ingest("usage-update", data={"environment_id": environment_id, "storage": 2**30, "visits": 500})
    owner.delete(f"/sites/{sites[2].site_id}")
    with siteops.installation.writing() as ctx:
        ctx.db.add(own := Provider(user_id=owner.user_id, name="Own", provider="ssh", credentials={}))
        ctx.db.flush()
        ctx.db.get_one(Site, sites[1].site_id).provider_id = own.provider_id
        ctx.db.get_one(Account, account).plan = {"name": "Basic", "limits": {"storage": "4", "visits": "1000"}}

    shown = owner.get(f"/accounts/{account}")

    assert shown["account"]["plan"]["usage"] == {"sites": 1, "storage": 2**30, "visits": 500}
    assert (shown["owner"], shown["account"]["metrics"]["sites"], len(shown["sites"])) == (True, 1, 2)
    assert [site["name"] for site in shown["usage_breakdown"]["maintenance_sites"]] == ["managed.example.test"]
    assert shown["usage_breakdown"]["total"] == ["1.0 GB of storage, 25% of the plan", "500 visits, 50% of the plan"]
    assert owner.get(f"/sites/{sites[0].site_id}/usage-breakdown") == shown["usage_breakdown"]
    limited = siteops.user(account=account, level="sites-only").get(f"/accounts/{account}")
    assert (limited["account"]["plan"], limited["users"], limited["usage_breakdown"]["total"][1]) == (
        {},
        [],
        "500 visits",
    )


def test_ownership_is_handed_over_and_never_lost(siteops, account, owner):
    heir, outsider = siteops.user("heir", account=account, level="sites-only"), siteops.user()
    users = f"/accounts/{account}/users"

    owner.put(f"{users}/{owner.user_id}/level", {"level": "full"}, expect=403)
    siteops.admin.put(f"{users}/{owner.user_id}/level", {"level": "full"}, expect=403)
    siteops.admin.delete(f"{users}/{owner.user_id}", expect=403)
    owner.put(f"{users}/{outsider.user_id}/level", {"level": "full"}, expect=404)
    owner.put(f"/accounts/{account}", {"account": {"name": "No", "billing_user_id": outsider.user_id}}, expect=400)
    assert owner.put(f"{users}/{heir.user_id}/level", {"level": "boss"}, expect=400)["code"] == "invalid_level"
    owner.put(f"{users}/{heir.user_id}/level", {"level": "full-billing"})
    assert levels(owner, account) == {"heir": "full-billing", "owner": "full"}

    back = heir.put(f"/accounts/{account}", {"account": {"name": "Store", "billing_user_id": str(owner.user_id)}})

    assert back["account"] == {"account_id": account, "name": "Store", "billing_user_id": owner.user_id}
    assert levels(owner, account) == {"heir": "full", "owner": "full-billing"}


def test_defaults_are_taken_bare_or_wrapped(account, owner):
    for body in ({"timezone": "UTC"}, {"defaults": {"timezone": "Europe/Oslo", "host_emails": "a@example.test"}}):
        owner.put(f"/accounts/{account}/defaults", body)

        defaults = owner.get(f"/accounts/{account}")["account"]["defaults"]
        assert defaults == {"email": "", "recipes": [], "users": [], **body.get("defaults", body)}


def test_an_account_that_pays_for_a_site_is_not_deleted(siteops, account, owner):
    site = siteops.add_site(account=account)
    assert siteops.admin.delete(f"/accounts/{account}", expect=409)["code"] == "account_has_sites"

    siteops.admin.put(f"/sites/{site.site_id}/accounts", {"account_id": siteops.account()})
    siteops.admin.delete(f"/accounts/{account}")

    assert (owner.get("/accounts"), owner.get("/sites")) == ([], [])
    assert siteops.admin.get(f"/sites/{site.site_id}/details")["site"]["customer_id"] is None


def test_a_known_user_joins_at_once_and_an_invite_never_changes_a_level(siteops, account, owner):
    known = siteops.user("known")

    for email, level in ((known.email, "domains-only"), (known.email, "full"), (owner.email, "sites-only")):
        owner.post(f"/accounts/{account}/invites", {"invite": email, "level": level})
    refusal = owner.post(f"/accounts/{account}/invites", {"invite": known.email, "level": "full-billing"}, expect=400)

    assert refusal["code"] == "invalid_level"
    assert levels(owner, account) == {"known": "domains-only", "owner": "full-billing"}
    [mail] = siteops.mail()
    assert mail["To"] == known.email
    assert Browser(siteops).open(link_in(mail), expect=302).location == "http://127.0.0.1:8000/"
    assert [entry["entity_id"] for entry in siteops.activity("action=invited&entity_type=account")] == [account]


def test_an_invite_is_previewed_and_accepted_once(siteops, account, owner):
    siteops.add_site("shop", account=account)
    key, guest = invite(siteops, owner, account, "new@example.test", "sites-only"), siteops.user("guest")

    assert guest.get("/invites", expect=400)["code"] == "missing_params"
    guest.get(f"/invites?account={siteops.account()}&token={key['token']}", expect=404)
    preview = guest.get(f"/invites?account={account}&token={key['token']}")
    guest.post("/invites/accept", key)

    assert (preview["account"]["name"], preview["sites"][0]["name"]) == ("Shop", "shop.example.test")
    assert levels(owner, account)["guest"] == "sites-only"
    siteops.user().post("/invites/accept", key, expect=404)
    assert siteops.activity("action=invited")[0]["context"] == {"email": "new@example.test", "level": "sites-only"}


def test_a_replaced_withdrawn_or_expired_invite_is_dead(siteops, account, owner, monkeypatch):
    dead = [invite(siteops, owner, account, "new@example.test") for _ in range(2)]
    [listed] = owner.get(f"/accounts/{account}")["invites"]
    owner.delete(f"/accounts/{account}/invites/{listed['invite_id']}")
    for key in dead:
        siteops.admin.post("/invites/accept", key, expect=404)

    key = invite(siteops, owner, account, "late@example.test")
    monkeypatch.setattr(
        "siteops_core.organization.accounts.inviting.now", lambda: now() + timedelta(days=14, seconds=1)
    )

    siteops.admin.post("/invites/accept", key, expect=404)
    assert owner.get(f"/accounts/{account}")["invites"] == []


def test_someone_with_two_invites_signs_up_by_one_and_joins_by_the_other(siteops, account, owner):
    other = siteops.account("<b>Other</b>")
    first, second = (invite(siteops, siteops.admin, each, "new@example.test") for each in (account, other))
    browser, sign_up = Browser(siteops), {"command": "createAccount", "login": {"password": PASSWORD}}

    browser.post("/login", sign_up | {"login": {"password": "short1"}, "invite": first}, expect=400)
    browser.headers["X-WP-Nonce"] = browser.post("/login", sign_up | {"invite": first})["nonce"]
    assert browser.post("/login", sign_up | {"invite": second}, expect=409)["code"] == "user_exists"
    page = browser.submit(link_in(siteops.mail()[-1]))

    assert browser.get("/me")["account_ids"] == [account, other]
    assert "&lt;b&gt;Other" in page and "<b>" not in siteops.mail()[-1].get_body(["html"]).get_content()


def test_typing_anothers_address_into_ones_profile_does_not_catch_their_invite(siteops, account, owner):
    stranger = siteops.user("stranger")
    stranger.put("/me/profile", {"email": "new@example.test"})

    invite(siteops, owner, account, "new@example.test")
    Browser(siteops).submit(link_in(siteops.mail()[-1]), password=PASSWORD)

    assert (stranger.get("/accounts"), stranger.get("/me")["email"]) == ([], "stranger@example.test")
    assert levels(owner, account)["new@example.test"] == "full"

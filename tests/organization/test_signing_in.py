from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pyotp
import pytest

from siteops_core.base.clock import now
from siteops_core.base.logs import configure_logs
from siteops_core.base.mail.outbox import deliver_mail
from tests.harness.browsers import PASSWORD, Browser, link_in

FIREFOX = "Mozilla/5.0 (Windows NT 10.0; rv:130.0) Gecko/20100101 Firefox/130.0"


def turn_on_two_factor(client):
    app = pyotp.parse_uri(client.post("/me/tfa_activate")["url"])
    return app, client.post("/me/tfa_validate", {"token": app.now()})["recovery_codes"]


def next_code(app):
    return app.at(now() + timedelta(seconds=30))


def ask_for_reset(siteops, name):
    return siteops.anonymous.post("/login", {"command": "reset", "login": {"user_login": name}})


def test_a_customer_is_invited_signs_up_signs_in_with_a_code_and_is_removed(siteops, smtp, capfd):
    siteops.configure(smtp_url=smtp.url)
    configure_logs("debug")
    own, _ = siteops.add_site("own"), siteops.add_site("foreign")
    owner = siteops.user(account=own.account_id, level="full-billing")

    owner.post(f"/accounts/{own.account_id}/invites", {"invite": "Guest@Example.test", "level": "sites-only"})
    stored = siteops.stored_text()
    deliver_mail(siteops.installation)
    [delivery] = smtp.deliveries
    link, first = link_in(delivery.message), Browser(siteops)
    assert "This link does not work" in first.open(f"{link}%04", expect=404)
    assert delivery.recipients == ["guest@example.test"]
    assert "at least 8 characters" in first.submit(link, expect=400, password="onlyletters").html.p.find_next("p").text
    assert "You are in" in first.submit(link, password=PASSWORD)
    first.open(link, expect=404)
    first.headers["X-WP-Nonce"] = first.get("/login/nonce")["nonce"]
    app, recovery_codes = turn_on_two_factor(first)

    second = Browser(siteops)
    assert second.sign_in("guest@example.test")["next"] == "tfa_code"
    assert not second.app.cookies
    assert second.sign_in("guest@example.test", code=next_code(app))["message"] == "Logged in."
    assert [site["site"] for site in second.get("/sites")] == ["own"]
    assert second.get(f"/accounts/{own.account_id}")["level"] == "sites-only"
    issued = second.post("/me/application-passwords", {"current_password": PASSWORD})["password"]

    owner.delete(f"/accounts/{own.account_id}/users/{second.get('/me')['user_id']}")

    assert second.get("/sites") == []
    second.get(f"/sites/{own.site_id}", expect=403)
    log = capfd.readouterr().err
    secrets = [PASSWORD, link[-48:], app.secret, issued, second.headers["X-WP-Nonce"], *second.app.cookies.values()]
    secrets += [recovery_codes[0], recovery_codes[0].replace("-", "")]
    assert "POST /login" in log
    assert [secret for secret in secrets if secret in stored + siteops.stored_text() + log] == []


def test_a_cookie_acts_only_with_its_own_nonce(siteops):
    site = siteops.add_site()
    browser, other = Browser.of(siteops, siteops.admin), Browser.of(siteops, siteops.user())
    nonce, sync = browser.headers.pop("X-WP-Nonce"), f"/sites/{site.site_id}/production/sync/data"

    browser.get(sync, expect=401)
    browser.get(sync, headers={"X-WP-Nonce": other.headers["X-WP-Nonce"]}, expect=401)
    browser.delete(f"/sites/{site.site_id}?_wpnonce={nonce}", expect=401)
    browser.post("/login", {"command": "signOut"}, expect=401)
    browser.get("/login/nonce", headers={"Sec-Fetch-Site": "same-site"}, expect=403)
    assert browser.get(f"/me?_wpnonce={nonce}")["username"] == "admin"

    browser.headers["X-WP-Nonce"] = browser.get("/login/nonce", headers={"Sec-Fetch-Site": "same-origin"})["nonce"]
    assert browser.run("true", site.environment_id)["status"] == "queued"

    cookie = f"other=\xff; siteops_session={browser.app.cookies['siteops_session']}"
    copied = {"Cookie": cookie, "X-WP-Nonce": nonce}
    siteops.anonymous.get("/me", headers=copied)
    browser.post("/login", {"command": "signOut"})
    siteops.anonymous.get("/me", headers=copied, expect=401)


def test_cookies_are_hidden_from_scripts_and_other_sites_cannot_sign_in(siteops):
    siteops.configure(public_url="https://panel.example.test")
    siteops.admin.put("/me/profile", {"new_password": PASSWORD})
    body = {"command": "signIn", "login": {"user_login": " Admin@example.test ", "user_password": PASSWORD}}

    siteops.anonymous.post("/login", body, headers={"Origin": "https://other.example.test"}, expect=403)
    reply = siteops.anonymous.request("POST", "/login", body, headers={"Origin": "https://panel.example.test"})

    cookies = reply.headers.getall("Set-Cookie")
    assert len(cookies) == 2
    assert all("HttpOnly" in each and "secure" in each and "SameSite=Lax" in each for each in cookies)


def test_refusals_do_not_tell_whether_a_user_exists(siteops):
    Browser.of(siteops, siteops.user("known"))
    names = ("known", "admin", "unknown")

    refusals = [Browser(siteops).sign_in(name, "a wrong password 1", expect=401) for name in names]
    resets = [ask_for_reset(siteops, name) for name in names]

    assert refusals == [refusals[0]] * 3 and resets == [{"success": True}] * 3


def test_guessing_is_throttled_even_in_parallel_and_locks_nobody_out(siteops):
    owner = siteops.user("owner")
    usual = Browser.of(siteops, owner, address="192.0.2.1")

    def guess(number):
        headers = {"X-Forwarded-For": f"198.51.100.{number}"}
        return Browser(siteops, "192.0.2.1").sign_in("owner", f"guess {number}", expect=None, headers=headers)["code"]

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(guess, range(14))) == ["login_failed"] * 10 + ["throttled"] * 4

    Browser(siteops, "192.0.2.1").sign_in("owner", expect=429)
    assert usual.sign_in("owner")["nonce"]
    assert Browser(siteops, "192.0.2.2").sign_in("owner")["nonce"]
    for _ in range(5):
        ask_for_reset(siteops, "owner")
    resets = [mail for mail in siteops.mail() if mail["Subject"].startswith("Reset")]
    newcomer = Browser(siteops, "192.0.2.1")
    newcomer.submit(link_in(resets[0]), password="another one 2")
    assert len(resets) == 3 and newcomer.sign_in("owner", "another one 2")["nonce"]


def test_a_trusted_proxy_names_the_client(siteops):
    siteops.configure(trusted_proxies=["127.0.0.1"])
    browser = Browser.of(siteops, siteops.admin)

    browser.sign_in("admin", headers={"X-Forwarded-For": "198.51.100.1, 192.0.2.7"})

    assert [session["ip"] for session in browser.get("/sessions")["sessions"]] == ["192.0.2.7"]


def test_a_code_works_once_and_guessing_codes_is_throttled(siteops):
    browser = Browser.of(siteops, user := siteops.user("owner"))
    app, recovery_codes = turn_on_two_factor(browser)
    user.post("/me/tfa_activate")
    assert user.post("/me/tfa_validate", {"token": "12345"}, expect=400)["code"] == "invalid_code"

    for code in (next_code(app), recovery_codes[0].upper()):
        assert browser.sign_in("owner", code=code)["nonce"]
        assert browser.sign_in("owner", code=code, expect=401)["code"] == "invalid_code"
    for _ in range(8):
        browser.sign_in("owner", code="1", expect=401)
    browser.sign_in("owner", code=recovery_codes[1], expect=429)

    assert user.get("/me")["tfa_enabled"]
    user.post("/me/tfa_deactivate")
    assert browser.sign_in("owner")["nonce"] and not user.get("/me")["tfa_enabled"]


def test_a_reset_link_works_once_ends_sessions_and_keeps_two_factor(siteops, clock):
    old = Browser.of(siteops, siteops.user("owner"))
    turn_on_two_factor(old)
    ask_for_reset(siteops, "owner@example.test")
    link, browser = link_in(siteops.mail()[-1]), Browser(siteops)

    clock(minutes=61)
    browser.open(link, expect=404)
    clock()
    browser.open(link[:-1], expect=404)
    browser.submit(link, password="another one 2")

    browser.open(link, expect=404)
    old.get("/me", expect=401)
    browser.sign_in("owner", expect=401)
    assert browser.sign_in("owner", "another one 2")["next"] == "tfa_code"


@pytest.mark.one_database
def test_the_operator_can_let_in_a_user_who_lost_their_device(siteops):
    turn_on_two_factor(siteops.admin)

    link = siteops.cli("user", "password-link", "admin", "--without-two-factor").stdout.strip()

    (browser := Browser(siteops)).submit(link, password=PASSWORD)
    assert browser.sign_in("admin")["nonce"]


def test_sessions_are_listed_ended_and_expire(siteops, clock):
    first = Browser.of(siteops, user := siteops.user("owner"), user_agent=FIREFOX)
    second, third = Browser(siteops), Browser(siteops)
    second.sign_in("owner")
    third.sign_in("owner")

    current, newest, _ = first.get("/sessions")["sessions"]
    assert (current["is_current"], current["ua_browser"], current["ua_os"]) == (True, "Firefox", "Windows")
    assert first.delete("/sessions", {"hash": "x"}, expect=400)["code"] == "invalid_hash"
    assert first.delete("/sessions", {"hash": current["hash"]}, expect=400)["code"] == "not_destroyed"
    assert first.delete("/sessions", {"hash": newest["hash"]})["destroyed"] == 1
    third.get("/me", expect=401)

    first.put("/me/profile", {"new_password": "another one 2", "current_password": PASSWORD})
    second.get("/me", expect=401)
    first.get("/me")
    clock(days=15)
    first.get("/me", expect=401)
    clock()
    assert user.delete("/sessions", {"all_others": True}) == {"destroyed": 1, "sessions": []}

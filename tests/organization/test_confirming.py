import pyotp

from tests.harness.browsers import PASSWORD, Browser


def test_a_browser_gives_its_password_or_a_code_to_change_how_it_signs_in(siteops):
    browser = Browser.of(siteops, siteops.admin)
    totp = pyotp.parse_uri(browser.post("/me/tfa_activate")["url"])
    codes = browser.post("/me/tfa_validate", {"token": totp.now()})["recovery_codes"]
    changes = [
        ("PUT", "/me/profile", {"new_password": "another one 2"}),
        ("PUT", "/me/profile", {"email": "thief@example.test"}),
        ("PUT", f"/users/{siteops.admin.user_id}", {"email": "thief@example.test"}),
        ("POST", "/me/tfa_activate", {}),
        ("POST", "/me/tfa_deactivate", {}),
        ("POST", "/me/application-passwords", {}),
        ("POST", "/me/application-password", {}),
    ]
    for method, path, body in changes:
        assert browser.request(method, path, body, expect=403).json["code"] == "confirmation_needed"
        wrong = body | {"current_password": "a guess"}
        assert browser.request(method, path, wrong, expect=403).json["code"] == "confirmation_failed"
    browser.put("/me/profile", {"display_name": "Renamed", "email": siteops.admin.email})

    browser.post("/me/application-passwords", {"current_password": PASSWORD})
    browser.post("/me/tfa_deactivate", {"tfa_code": codes[0]})
    assert not browser.get("/me")["tfa_enabled"]

    for expected in (403, 403, 403, 429):
        browser.post("/me/tfa_deactivate", {"tfa_code": "000000"}, expect=expected)

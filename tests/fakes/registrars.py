"""Spaceship and Hover."""

import secrets
from collections import Counter

import pyotp

from tests.fakes.routes import RoutedFake, route
from tests.fakes.server import Answer


class FakeSpaceship(RoutedFake):
    credentials = {"api_key": "spaceship-key", "api_secret": "spaceship-secret"}

    def __init__(self):
        super().__init__()
        self.domains, self.spent = {}, Counter()
        self.contacts = {"first": {"firstName": "Domain", "lastName": "Owner", "email": "owner@example.net"}}

    def register(self, name, expires="2099-05-01T00:00:00.000Z"):
        self.domains[name] = {
            "name": name,
            "autoRenew": False,
            "expirationDate": expires,
            "lifecycleStatus": "registered",
            "eppStatuses": ["clientHold"],
            "privacyProtection": {"level": "high"},
            "nameservers": {"provider": "basic", "hosts": ["ns1.example.net", "ns2.example.net"]},
            "contacts": {"registrant": "first", "admin": "first", "attributes": ["nexus"]},
        }

    def refusal(self, call):
        if (call.headers["X-API-Key"], call.headers["X-API-Secret"]) != tuple(self.credentials.values()):
            return Answer(401, {"detail": "Unauthorized"})
        self.spent[call.method, call.path] += 1
        if self.spent[call.method, call.path] > (300 if call.path.count("/") == 1 else 5):
            return Answer(429, {"detail": "Too many requests"}, {"Retry-After": "300"})
        return None

    @route("GET", "/domains")
    def list_domains(self, call):
        take, skip = int(call.query["take"]), int(call.query["skip"])
        if take > 100:
            return Answer(400, {"detail": "take is at most 100"})
        return {
            "items": [self.domains[name] for name in sorted(self.domains)][skip:][:take],
            "total": len(self.domains),
        }

    @route("GET", "/domains/*")
    def show(self, call, name):
        return self.domains[name]

    @route("PUT", "/domains/*/transfer/lock")
    def lock(self, call, name):
        self.domains[name]["eppStatuses"] = ["clientHold", *["clientTransferProhibited"] * call.json["isLocked"]]
        return call.json

    @route("PUT", "/domains/*/autorenew")
    def renewal(self, call, name):
        self.domains[name]["autoRenew"] = call.json["isEnabled"]
        return call.json

    @route("GET", "/domains/*/transfer/auth-code")
    def auth_code(self, call, name):
        return {"authCode": f"code-of-{self.domains[name]['name']}"}

    @route("PUT", "/domains/*/privacy/preference")
    def privacy(self, call, name):
        if call.json["userConsent"]:
            self.domains[name]["privacyProtection"]["level"] = call.json["privacyLevel"]
        return Answer(204)

    @route("PUT", "/domains/*/nameservers")
    def nameservers(self, call, name):
        self.domains[name]["nameservers"] = call.json
        return call.json

    @route("PUT", "/domains/*/contacts")
    def assign(self, call, name):
        self.domains[name]["contacts"] = call.json
        return {"verificationStatus": "success"}

    @route("PUT", "/contacts")
    def save_contact(self, call):
        if wrong := [name for name, value in call.json.items() if not (value and value.isascii())]:
            return Answer(422, {"detail": "Invalid", "data": [{"field": wrong[0], "details": "must be ASCII"}]})
        self.contacts[number := secrets.token_hex(8)] = call.json
        return {"contactId": number}

    @route("GET", "/contacts/*")
    def show_contact(self, call, number):
        return self.contacts[number]


class FakeHover(RoutedFake):
    credentials = {
        "username": "owner",
        "password": "hover-password",
        "totp_secret": "JBSW Y3DP EHPK 3PXP JBSW Y3DP EHPK 3PXP",
    }

    def __init__(self):
        super().__init__()
        self.domains, self.sessions = {}, set()

    def register(self, name):
        self.domains[name] = {
            "name": name,
            "status": "active",
            "locked": "off",
            "autorenew": "on",
            "whois_privacy": "on",
            "nameservers": ["ns1.example.net", "ns2.example.net"],
            "owner": {"first_name": "Domain", "last_name": "Owner", "zip": "19901", "fax": "+1.3025550199"},
        }

    def refusal(self, call):
        cookies = call.headers.get("Cookie", "").split("; ")
        is_let_in = "hover_session=begun" in cookies and (call.path.startswith("/signin") or self.sessions & {*cookies})
        return None if is_let_in or call.path == "/signin" else Answer(401, {"succeeded": False, "error_code": "login"})

    @route("GET", "/signin")
    def page(self, call):
        return Answer(200, b"<html>", {"Set-Cookie": "hover_session=begun; path=/; HttpOnly"})

    @route("POST", "/signin/auth.json")
    def password(self, call):
        if call.json != {"username": "owner", "password": "hover-password"}:
            return Answer(401, {"succeeded": False})
        return {"succeeded": True, "status": "need_2fa"}

    @route("POST", "/signin/auth2.json")
    def code(self, call):
        if not pyotp.TOTP("JBSWY3DPEHPK3PXP" * 2).verify(call.json["code"], valid_window=2):
            return {"succeeded": False}
        self.sessions.add(cookie := f"hoverauth={secrets.token_hex(8)}")
        return Answer(200, {"succeeded": True}, {"Set-Cookie": f"{cookie}; path=/"})

    @route("GET", "/api/domains")
    def list_domains(self, call):
        listed = [
            {
                "domain_name": name,
                "status": each["status"],
                "renewal_date": "2099-05-01",
                "auto_renew": each["autorenew"] == "on",
            }
            for name, each in self.domains.items()
        ]
        return {"succeeded": True, "domains": listed}

    @route("GET", "/api/control_panel/domains/*")
    def show(self, call, name):
        return {"domain": self.domains[name]} if name in self.domains else {"succeeded": False, "error": "Not yours"}

    @route("PUT", "/api/control_panel/domains/domain-*")
    def change(self, call, name):
        value = call.json["value"]
        self.domains[name][call.json["field"]] = value if isinstance(value, list) else "on" if value else "off"
        return {"succeeded": True}

    @route("PUT", "/api/control_panel/domains/set_contacts")
    def set_contacts(self, call):
        roles = {role: call.json["contacts"].get(role) for role in ("owner", "admin", "tech", "billing")}
        self.domains[call.json["id"].removeprefix("domain-")] |= roles
        return {"succeeded": True}

    @route("GET", "/api/domains/*/auth_code")
    def auth_code(self, call, name):
        return {"auth_code": f"code-of-{self.domains[name]['name']}"}

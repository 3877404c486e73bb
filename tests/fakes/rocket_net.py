"""Rocket.net's API. Empty `tokens` to make them expire."""

from tests.fakes.routed import RoutedFake, route
from tests.fakes.server import Answer

LOGIN = {"username": "ops@example.test", "password": "the-rocket-password"}
SITE, STAGING = 2**33, 2**33 + 1


def enveloped(result):
    return {"success": True, "errors": [], "messages": [], "result": result}


class RocketNet(RoutedFake):
    def __init__(self):
        super().__init__()
        self.tokens = {"the-first-token"}

    def refusal(self, call):
        if call.path == "/login" or (call.headers["Authorization"] or "").removeprefix("Bearer ") in self.tokens:
            return None
        return Answer(401, {"success": False, "messages": ["Token expired"]})

    @route("POST", "/login")
    def _login(self, call):
        if call.json != LOGIN:
            return Answer(401, {"success": False, "messages": ["Wrong login"]})
        self.tokens.add(token := f"a-new-token-{len(self.calls)}")
        return {"token": token}

    @route("GET", "/account/me")
    def _me(self, call):
        return enveloped({"email": LOGIN["username"]})

    @route("GET", f"/sites/{SITE}")
    def _site(self, call):
        return enveloped({"id": SITE, "domain": "one.example", "staging": {"staging_id": STAGING}})

    @route("GET", f"/sites/({SITE}|{STAGING})/pma/login")
    def _database_tool(self, call, site):
        return enveloped({"phpmyadmin_sign_on_url": f"https://db.example.test/{site}"})

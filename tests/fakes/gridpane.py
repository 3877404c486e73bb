"""GridPane's API, with two records to a page."""

import math

from tests.fakes.routed import RoutedFake, route
from tests.fakes.server import Answer

KEY = "the-gridpane-key"


class GridPane(RoutedFake):
    def __init__(self):
        super().__init__()
        self.sites = [
            {"id": 501, "url": "one.example", "server_id": 31, "system_user_id": 71, "server": {"ip": "127.0.0.1"}},
            {"id": 502, "url": "two.example", "server_id": 31, "system_userid": 72},
            {"id": 503, "url": "three.example", "server_id": 31, "server": {"ip": "127.0.0.1"}},
        ]
        self.users = [
            {"id": 71, "username": "one", "password": " first\n", "sites": []},
            {"id": 72, "username": "two", "password": None, "sites": []},
            {"id": 73, "username": "three", "password": "third", "sites": [{"id": 503}]},
        ]

    def refusal(self, call):
        return None if call.headers["Authorization"] == f"Bearer {KEY}" else Answer(302, b"", {"Location": "/login"})

    @route("GET", "/user")
    def _user(self, call):
        return {"id": 1}

    @route("GET", "/(site|system-user)")
    def _list(self, call, kind):
        records, page = self.sites if kind == "site" else self.users, int(call.query["page"])
        meta = {"current_page": page, "last_page": max(1, math.ceil(len(records) / 2)), "total": len(records)}
        return {"data": records[page * 2 - 2 : page * 2], "links": [], "meta": meta}

    @route("GET", "/server/31")
    def _server(self, call):
        return {"data": {"ip": "127.0.0.2"}}

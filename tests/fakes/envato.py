"""Envato's API, with two purchases to a page. Each token is a buyer."""

from collections import defaultdict

from tests.fakes.routed import RoutedFake, route
from tests.fakes.server import Answer


class Envato(RoutedFake):
    files_url = "https://files.example.test"

    def __init__(self):
        super().__init__()
        self.sales = defaultdict(list)

    def sell(self, token, kind, item_id, name):
        item = {
            "id": item_id,
            "name": name,
            "author_username": "acme",
            f"wordpress_{kind}_metadata": {"version": "3.1.0"},
            "previews": {"landscape_preview": {"landscape_url": "https://img.example.test/l.png"}},
        }
        self.sales[f"Bearer {token}"].append({"code": f"licence-{len(self.sales[f'Bearer {token}'])}", "item": item})

    def refusal(self, call):
        return None if call.headers["Authorization"] in self.sales else Answer(401, {"error": "Unauthorized"})

    @route("GET", "/whoami")
    def _whoami(self, call):
        return {"userId": 1, "scopes": ["default", "purchase:list", "purchase:download"]}

    @route("GET", "/v3/market/buyer/list-purchases")
    def _purchases(self, call):
        field, page = call.query["filter_by"].replace("-", "_")[:-1] + "_metadata", int(call.query["page"])
        sales = [each for each in self.sales[call.headers["Authorization"]] if field in each["item"]]
        return {"count": len(sales), "results": sales[page * 2 - 2 : page * 2]}

    @route("GET", "/v3/market/buyer/download")
    def _download(self, call):
        item = {str(each["item"]["id"]): each["item"] for each in self.sales[call.headers["Authorization"]]}[
            call.query["item_id"]
        ]
        kind = "wordpress_theme" if "wordpress_theme_metadata" in item else "wordpress_plugin"
        return {
            "download_url": "https://files.example.test/all.zip",
            kind: f"{self.files_url}/{item['id']}.zip",
        }

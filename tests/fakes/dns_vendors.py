"""Constellix and Cloudflare."""

import base64
import copy
import hmac
import itertools
import math
import time
import uuid

from tests.fakes.routes import RoutedFake, route
from tests.fakes.server import Answer


class FakeConstellix(RoutedFake):
    specification = "dns_a"
    credentials = {"api_key": "constellix-key", "secret_key": "constellix-secret"}

    def __init__(self):
        super().__init__()
        self.zones, self.records, self._ids, self._unseen = {}, {}, itertools.count(41), set()

    @property
    def settings(self):
        values = {"base_url": self.url, **self.credentials}
        return {"dns_provider": "dns_a", **{f"provider_dns_a_{name}": value for name, value in values.items()}}

    def refusal(self, call):
        moment = call.headers.get("x-cnsdns-requestDate", "0")
        mac = base64.b64encode(hmac.digest(b"constellix-secret", moment.encode(), "sha1")).decode()
        sent = call.headers["x-cnsdns-apiKey"], call.headers["x-cnsdns-hmac"]
        is_good = sent == ("constellix-key", mac) and abs(int(moment) / 1000 - time.time()) < 300
        return None if is_good else Answer(401, {"message": "Unauthorized"})

    def _page(self, call, items):
        page, size = int(call.query.get("page", 1)), min(int(call.query.get("perPage", 50)), 100)
        links = {"next": f"{self.url}{call.path}?page={page + 1}" if page * size < len(items) else None}
        return {"data": items[(page - 1) * size : page * size], "meta": {"links": links}}

    @route("GET", "/domains")
    def list_zones(self, call):
        return self._page(call, list(self.zones.values()))

    @route("GET", "/search/domains")
    def search(self, call):
        return self._page(call, [zone for zone in self.zones.values() if zone["name"] == call.query["name"]])

    @route("POST", "/domains")
    def create_zone(self, call):
        if any(zone["name"] == call.json["name"] for zone in self.zones.values()):
            return Answer(422, {"message": "Invalid", "errors": ["Domain already exists"]})
        zone = str(next(self._ids))
        self.zones[zone], self.records[zone] = {**call.json, "id": int(zone), "nameservers": ["ns11.example.net"]}, {}
        self._unseen.add(zone)
        return Answer(202, {"data": {"id": int(zone)}})

    @route("GET", "/domains/*")
    def show_zone(self, call, zone):
        if zone in self._unseen:
            self._unseen.remove(zone)
            raise KeyError
        return {"data": self.zones[zone]}

    @route("DELETE", "/domains/*")
    def delete_zone(self, call, zone):
        del self.zones[zone], self.records[zone]
        return Answer(204)

    @route("GET", "/domains/*/records")
    def list_records(self, call, zone):
        return self._page(call, list(self.records[zone].values()))

    @route("POST", "/domains/*/records")
    def create_record(self, call, zone):
        types = {each["type"] for each in self.records[zone].values() if each["name"] == call.json["name"]}
        if call.json["type"] in types or (types and "CNAME" in types | {call.json["type"]}):
            return Answer(422, {"message": "Invalid", "errors": {"name": ["The record already exists."]}})
        number = next(self._ids)
        self.records[zone][str(number)] = {**call.json, "id": number}
        return Answer(202, {"data": {"id": number}})

    @route("PUT", "/domains/*/records/*")
    def change_record(self, call, zone, number):
        self.records[zone][number] |= call.json
        return {"data": self.records[zone][number]}

    @route("DELETE", "/domains/*/records/*")
    def delete_record(self, call, zone, number):
        del self.records[zone][number]
        return Answer(204)


class FakeCloudflare(RoutedFake):
    credentials = {"api_token": "cloudflare-token"}

    def __init__(self):
        super().__init__()
        self.zones, self.records, self.accounts = {}, {}, ["first"]

    @property
    def settings(self):
        values = {"provider_cloudflare_base_url": self.url, "provider_cloudflare_api_token": "cloudflare-token"}
        return {"dns_provider": "cloudflare", **values}

    def refusal(self, call):
        return None if call.headers["Authorization"] == "Bearer cloudflare-token" else _failure(10000, "Login", 403)

    @route("GET", "/zones")
    def list_zones(self, call):
        return _result([zone for zone in self.zones.values() if call.query.get("name", zone["name"]) == zone["name"]])

    @route("GET", "/accounts")
    def list_accounts(self, call):
        return _result([{"id": each} for each in self.accounts])

    @route("POST", "/zones")
    def create_zone(self, call):
        if call.json.get("account", {}).get("id") not in self.accounts:
            return _failure(1004, "account is required")
        zone = uuid.uuid4().hex
        self.zones[zone] = {"id": zone, "name": call.json["name"], "name_servers": ["a.ns.example.net"]}
        self.records[zone] = {}
        return _result(self.zones[zone])

    @route("GET", "/zones/*")
    def show_zone(self, call, zone):
        return _result(self.zones[zone])

    @route("DELETE", "/zones/*")
    def delete_zone(self, call, zone):
        return _result({"id": self.zones.pop(zone)["id"]})

    @route("GET", "/zones/*/dns_records")
    def list_records(self, call, zone):
        page, every = int(call.query["page"]), list(self.records[zone].values())
        info = {"page": page, "per_page": 100, "total_pages": math.ceil(len(every) / 100)}
        return _result(every[(page - 1) * 100 : page * 100]) | {"result_info": info}

    @route("POST", "/zones/*/dns_records/batch")
    def batch(self, call, zone):
        if sum(map(len, call.json.values())) > 200:
            return _failure(1004, "Too many changes")
        records = copy.deepcopy(self.records[zone])
        if any(
            records[each["id"]].get("meta", {}).get("read_only") for each in call.json["deletes"] + call.json["patches"]
        ):
            return _failure(1043, "Unable to edit this record because this has been configured as read only")
        for each in call.json["deletes"]:
            del records[each["id"]]
        for each in call.json["patches"]:
            records[each["id"]] |= each
        for each in call.json["posts"]:
            records[number] = {"proxied": False, **each, "id": (number := uuid.uuid4().hex)}
        aliases = [each["name"] for each in records.values() if each["type"] == "CNAME"]
        for each in records.values():
            if each["type"] in ("A", "AAAA") and each["name"] in aliases:
                return _failure(81053, "A CNAME record with that host already exists")
            if each["type"] in ("SPF", "ANAME", "HTTP") or not (each["ttl"] == 1 or 60 <= each["ttl"] <= 86400):
                return _failure(1004, "DNS validation error")
        self.records[zone] = records
        return _result({})


def _result(result):
    return {"success": True, "errors": [], "result": result}


def _failure(code, message, status=400):
    return Answer(status, {"success": False, "result": None, "errors": [{"code": code, "message": message}]})

"""Wordfence Intelligence and Google Web Risk."""

import gzip
import json
from urllib.parse import parse_qs, urlsplit

from tests.fakes.server import Answer, FakeServer

COPYRIGHTS = {
    "message": "This record is under copyright.",
    "defiant": {"notice": "Copyright of the publisher", "license": "May be copied with this notice."},
}


def advisory(slug, highest="*", *, lowest="*", inclusive=True, type="plugin", rating="Critical", **fields):
    ends = {"from_version": lowest, "from_inclusive": True, "to_version": highest, "to_inclusive": inclusive}
    software = {"type": type, "name": slug, "slug": slug, "affected_versions": {"a label": ends}}
    return {
        "title": f"{slug} up to {highest}",
        "software": [software | {"patched": True, "patched_versions": ["99"], "remediation": "Update it."}],
        "informational": False,
        "description": "Anyone can upload files.",
        "references": ["https://elsewhere.example/", f"https://www.wordfence.com/threat-intel/{slug}"],
        "cwe": {"id": 434, "name": "Unrestricted upload"},
        "cvss": rating and {"score": {"Critical": 9.8, "High": 7.5, "Medium": 5.0}[rating], "rating": rating},
        "cve": None,
        "published": "2026-03-04 00:00:00",
        "copyrights": COPYRIGHTS,
    } | fields


def feed(*records):
    return json.dumps({f"id of {each['title']}": each for each in records}).encode()


class Wordfence(FakeServer):
    KEY = "the-wordfence-key"

    def __init__(self, content):
        super().__init__()
        self.content, self.faults = content, []

    def answer(self, call):
        if call.headers["Authorization"] != f"Bearer {self.KEY}":
            return Answer(401, {"message": "Unknown key"})
        if call.path != "/vulnerabilities/production":
            return Answer(404)
        whole = Answer(200, gzip.compress(self.content), {"Content-Encoding": "gzip"})
        return self.faults.pop(0) if self.faults else whole


class GoogleWebRisk(FakeServer):
    """`listed` maps an address to its lists, or to an `Answer`."""

    specification = "web_risk"
    KEY = "the-google-key"

    def __init__(self, listed):
        super().__init__()
        self.listed = listed

    def answer(self, call):
        asked = parse_qs(urlsplit(call.target).query).get("threatTypes")
        if call.query.get("key") != self.KEY:
            return Answer(400, {"error": {"code": 400, "message": "API key not valid.", "status": "INVALID_ARGUMENT"}})
        if call.path != "/uris:search" or not asked:
            return Answer(400, {"error": {"code": 400, "message": "Invalid argument."}})
        if isinstance(lists := self.listed.get(call.query["uri"], []), Answer):
            return lists
        threat = {"threatTypes": [each for each in lists if each in asked]}
        expiry = {"expireTime": "2026-05-06T07:08:09.123456789Z"}
        return Answer(200, {"threat": threat | expiry} if threat["threatTypes"] else {})

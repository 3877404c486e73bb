"""Mailgun and Forward Email. `dig`, if set, is how they look at the DNS."""

import base64
import itertools
import re
from collections import defaultdict
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from urllib.parse import parse_qs, unquote, urlencode

from tests.fakes.routed import RoutedFake, route
from tests.fakes.server import Answer

DKIM = "k=rsa; p=" + "MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8A" * 12


class MailVendor(RoutedFake):
    def __init__(self):
        super().__init__()
        self.domains, self.ids = {}, (f"{number:024x}" for number in itertools.count(1))
        self.dig = lambda name, kind: []
        self.credentials = {"api_key": self.key}
        self.settings = {f"provider_{self.slug}_api_key": self.key, f"provider_{self.slug}_base_url": self.url}

    def refusal(self, call):
        if call.headers["Authorization"] != "Basic " + base64.b64encode(self.login.encode()).decode():
            return Answer(401, b"Forbidden")
        return None

    def sees(self, name, kind, value):
        return any(value in answer for answer in self.dig(name, kind))


def form(call):
    return {name: values if name == "action" else values[0] for name, values in parse_qs(call.body.decode()).items()}


def filters_in(call):
    return {each["attribute"]: each["values"][0]["value"] for each in call.json["filter"]["AND"]}


class FakeMailgun(MailVendor):
    specification = "mail_a"
    slug, key, login = "mail_a", "mailgun-key", "api:mailgun-key"

    def __init__(self):
        super().__init__()
        self.routes, self.logins, self.days_kept = {}, {}, 30
        self.events, self.stats, self.suppressed = defaultdict(list), defaultdict(list), defaultdict(dict)

    def add_route(self, expression, *actions, priority=0, description=""):
        own = next(self.ids)
        self.routes[own] = {"id": own, "expression": expression, "actions": list(actions), "priority": int(priority)}
        self.routes[own] |= {"description": description, "created_at": "Mon, 05 Jan 2026 10:00:00 GMT"}
        return self.routes[own]

    def deliver(self, address):
        """Who gets a mail to this address."""
        reached = []
        for each in sorted(self.routes.values(), key=lambda each: each["priority"]):
            if re.search(each["expression"][len('match_recipient("') : -2], address):
                reached += re.findall(r'forward\("(.*?)"\)', " ".join(each["actions"]))
                if "stop()" in each["actions"]:
                    break
        return reached

    @route("GET", "/v4/domains")
    def _list(self, call):
        return {"total_count": len(self.domains), "items": [each["domain"] for each in self.domains.values()]}

    @route("POST", "/v4/domains")
    def _add(self, call):
        if (name := form(call)["name"]) in self.domains:
            return Answer(400, {"message": "This domain name is already taken"})
        sending = [
            ("TXT", name, "v=spf1 include:mailgun.org ~all"),
            ("TXT", f"s1._domainkey.{name}", DKIM),
            ("CNAME", f"email.{name}", "mailgun.org"),
        ]
        self.domains[name] = {
            "domain": {"id": next(self.ids), "name": name, "state": "unverified"},
            "receiving_dns_records": [
                {"record_type": "MX", "priority": "10", "value": f"mx{x}.mailgun.org", "valid": "unknown"} for x in "ab"
            ],
            "sending_dns_records": [
                {"record_type": kind, "name": host, "value": value, "valid": "unknown"} for kind, host, value in sending
            ],
        }
        return self.domains[name]

    @route("GET", "/v4/domains/{}")
    def _domain(self, call, name):
        return self.domains[name]

    @route("PUT", "/v4/domains/{}/verify")
    def _verify(self, call, name):
        found = self.domains[name]
        for each in found["receiving_dns_records"] + found["sending_dns_records"]:
            value = "include:mailgun.org" if "v=spf1" in each["value"] else each["value"]
            each["valid"] = "valid" if self.sees(each.get("name", name), each["record_type"], value) else "unknown"
        is_active = all(each["valid"] == "valid" for each in found["sending_dns_records"][:2])
        found["domain"]["state"] = "active" if is_active else "unverified"
        return found

    @route("DELETE", "/v3/domains/{}")
    def _remove(self, call, name):
        del self.domains[name]
        return {"message": "Domain will be deleted in the background"}

    @route("POST", "/v3/domains/{}/credentials")
    def _add_login(self, call, name):
        sent = form(call)
        if name not in self.domains or sent["login"] in self.logins or not 5 <= len(sent["password"]) <= 32:
            return Answer(400, {"message": "Invalid credentials"})
        self.logins[sent["login"]] = sent["password"]
        return {"message": "Created 1 credentials pair(s)"}

    @route("PUT", "/v3/domains/{}/credentials/{}")
    def _set_password(self, call, name, login):
        del self.logins[unquote(login)]
        self.logins[unquote(login)] = form(call)["password"]
        return {"message": "Password changed"}

    @route("DELETE", "/v3/domains/{}/credentials/{}")
    def _remove_login(self, call, name, login):
        del self.logins[unquote(login)]
        return {"message": "Credentials have been deleted"}

    @route("GET", "/v3/routes")
    def _routes(self, call):
        listed = list(self.routes.values())[int(call.query["skip"]) :][: min(int(call.query["limit"]), 1000)]
        return {"total_count": len(self.routes), "items": listed}

    @route("POST", "/v3/routes")
    def _add_route(self, call):
        sent = form(call)
        return {"route": self.add_route(sent.pop("expression"), *sent.pop("action"), **sent)}

    @route("GET", "/v3/routes/{}")
    def _route(self, call, own):
        return {"route": self.routes[own]}

    @route("PUT", "/v3/routes/{}")
    def _change_route(self, call, own):
        sent = form(call)
        self.routes[own] |= {"actions": sent.pop("action"), "priority": int(sent.pop("priority")), **sent}
        return self.routes[own]

    @route("DELETE", "/v3/routes/{}")
    def _remove_route(self, call, own):
        return {"id": self.routes.pop(own)["id"]}

    @route("POST", "/v1/analytics/logs")
    def _logs(self, call):
        wanted, paging = filters_in(call), call.json["pagination"]
        if paging["limit"] > 100:
            return Answer(400, {"message": "limit must be at most 100"})
        start, end = (parsedate_to_datetime(call.json[name]).timestamp() for name in ("start", "end"))
        if start < datetime.now(UTC).timestamp() - self.days_kept * 86400:
            return Answer(400, {"message": "start is out of permitted log retention"})
        found = [
            {"account": {"id": "the-operator"}, "domain": {"name": name}, **each, "@timestamp": moment.isoformat()}
            for name, events in self.events.items()
            for each in events
            for moment in [datetime.fromtimestamp(each.get("timestamp", end - 60), UTC)]
            if wanted.get("domain", name) == name
            and wanted.get("recipient", each["recipient"]) == each["recipient"]
            and each["event"] in call.json.get("events", [each["event"]])
            and start <= moment.timestamp() <= end
        ]
        found.sort(key=lambda each: each["@timestamp"], reverse=paging["sort"] == "timestamp:desc")
        page = found[(first := int(paging.get("token", 0))) :][: paging["limit"]]
        items = [{name: value for name, value in each.items() if name != "timestamp"} for each in page]
        return {"items": items, "pagination": {"next": str(first + len(page))}}

    @route("POST", "/v1/analytics/metrics")
    def _metrics(self, call):
        periods, skip = self.stats[filters_in(call)["domain"]], call.json["pagination"]["skip"]
        items = [
            {
                "dimensions": [{"dimension": "time", "value": each["time"]}],
                "metrics": {name: each.get(name) for name in call.json["metrics"]},
            }
            for each in periods[skip:][:10]
        ]
        return {"items": items, "pagination": {"skip": skip, "limit": 10, "total": len(periods)}}

    @route("GET", "/v3/{}/(bounces|complaints|unsubscribes)")
    def _suppressed(self, call, name, kind):
        later = sorted(each for each in self.suppressed[name, kind] if each > call.query.get("address", ""))
        page = later[: min(int(call.query["limit"]), 1000)]
        following = urlencode({"page": "next", "address": page[-1] if page else "", "limit": call.query["limit"]})
        items = [self.suppressed[name, kind][each] for each in page]
        return {"items": items, "paging": {"next": f"{self.url}{call.path}?{following}"}}

    @route("DELETE", "/v3/{}/(bounces|complaints|unsubscribes)/?([^/]*)")
    def _lift(self, call, name, kind, address):
        for each in [unquote(address)] if address else list(self.suppressed[name, kind]):
            del self.suppressed[name, kind][each]
        return {"message": "Removed"}


class FakeForwardEmail(MailVendor):
    slug, key, login = "forwarder", "forwarder-key", "forwarder-key:"
    PAGE = 1
    """Small, so that every list is paged."""

    def __init__(self):
        super().__init__()
        self.aliases = {}

    @route("GET", "/account")
    def _account(self, call):
        return {"email": "operator@example.net"}

    @route("POST", "/domains")
    def _add(self, call):
        if (name := call.json["domain"]) in self.domains:
            return Answer(400, {"message": "Domain already exists on your account."})
        self.domains[name], self.aliases[name] = {"id": next(self.ids), "verification_record": "aB3dE5fG7h"}, {}
        if call.json.get("catchall") is not False:
            self._store(name, next(self.ids), {"name": "*"})
        return self.domains[name]

    @route("GET", "/domains/{}")
    def _domain(self, call, name):
        return self.domains[name]

    @route("GET", "/domains/{}/verify-records")
    def _verify(self, call, name):
        seen = {
            "has_mx_record": self.sees(name, "MX", "mx1.forwardemail.net"),
            "has_txt_record": self.sees(name, "TXT", "forward-email-site-verification=aB3dE5fG7h"),
        }
        self.domains[name] |= seen
        return Answer(200, b"Verified.") if all(seen.values()) else Answer(400, {"message": "A record is missing."})

    @route("DELETE", "/domains/{}")
    def _remove(self, call, name):
        del self.aliases[name]
        return self.domains.pop(name)

    @route("GET", "/domains/{}/aliases")
    def _list(self, call, name):
        every, start = list(self.aliases[name].values()), (int(call.query["page"]) - 1) * self.PAGE
        return Answer(200, every[start : start + self.PAGE], {"X-Page-Count": -(-len(every) // self.PAGE)})

    @route("POST", "/domains/{}/aliases")
    def _add_alias(self, call, name):
        return self._store(name, next(self.ids), call.json)

    @route("GET", "/domains/{}/aliases/{}")
    def _alias(self, call, name, own):
        return self.aliases[name][own]

    @route("PUT", "/domains/{}/aliases/{}")
    def _change_alias(self, call, name, own):
        return self._store(name, self.aliases[name][own]["id"], call.json)

    @route("DELETE", "/domains/{}/aliases/{}")
    def _remove_alias(self, call, name, own):
        return self.aliases[name].pop(own)

    def _store(self, name, own, sent):
        recipients = sent.get("recipients") or ["operator@example.net"]
        self.aliases[name][own] = {"description": "", "labels": [], **sent, "id": own, "recipients": recipients}
        return self.aliases[name][own]

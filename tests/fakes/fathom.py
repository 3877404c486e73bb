"""Fathom's API, which counts the `views` that it is given."""

from collections import defaultdict
from datetime import datetime
from urllib.parse import parse_qsl

from tests.fakes.routed import RoutedFake, route
from tests.fakes.server import Answer

KEY = "the-fathom-key"
DATE_LENGTHS = {"year": 4, "month": 7, "day": 10, "hour": 13}


class Fathom(RoutedFake):
    def __init__(self):
        super().__init__()
        self.sites, self.views = {}, {}

    def track(self, tracker, *views):
        """A view is (time, visitor, path, referrer)."""
        self.sites[tracker] = {"id": tracker, "object": "site", "name": f"{tracker.lower()}.example", "sharing": "none"}
        self.views[tracker] = views

    def refusal(self, call):
        return None if call.headers["Authorization"] == f"Bearer {KEY}" else Answer(401, {"error": "Unauthenticated"})

    @route("GET", "/token")
    def _token(self, call):
        return {"name": "Key", "abilities": ["*"], "expires_at": None}

    @route("GET", "/sites/{}")
    def _site(self, call, tracker):
        return self.sites[tracker]

    @route("POST", "/sites/{}")
    def _share(self, call, tracker):
        form = dict(parse_qsl(call.body.decode()))
        if form["sharing"] == "private" and "share_password" not in form:
            return Answer(400, {"errors": {"share_password": ["It is required."]}})
        self.sites[tracker] |= form
        return self.sites[tracker]

    @route("GET", "/aggregations")
    def _aggregations(self, call):
        query, groups = call.query, defaultdict(list)
        span = datetime.fromisoformat(query["date_to"]) - datetime.fromisoformat(query["date_from"])
        if query.get("date_grouping") == "hour" and span.days >= 7:
            return Answer(400, {"error": "Hourly grouping covers at most 7 days"})
        field = query.get("field_grouping", "date")
        for time, visitor, path, referrer in self.views[query["entity_id"]]:
            if query["date_from"] <= time <= query["date_to"]:
                date = time[: DATE_LENGTHS[query.get("date_grouping", "year")]]
                keys = {"date": f"{date}:00:00" if len(date) > 10 else date, "pathname": path}
                groups[keys.get(field, referrer)].append(visitor)
        rows = []
        for key, visitors in groups.items():
            counts = {"visits": len(set(visitors)), "uniques": len(set(visitors)), "pageviews": len(visitors)}
            counts |= {"avg_duration": 10.5 * len(visitors), "bounce_rate": 0.5}
            rows.append({field: key} | {name: str(counts[name]) for name in query["aggregates"].split(",")})
        by = query["sort_by"].partition(":")[0]
        rows.sort(key=lambda row: row["date"] if by == "timestamp" else -int(row[by]))
        return rows[: int(query.get("limit", 1000))]

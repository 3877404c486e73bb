"""Calls one route in every way, and says what it gave away."""

import json
from dataclasses import replace
from urllib.parse import quote, urlencode

from siteops_core.base.caller import Right
from siteops_core.organization.activity.requests import BY_PRODUCTS
from tests.access import RECORDS, Sample
from tests.access.limited import LimitedCallers
from tests.access.tenants import MOST_THAT_A_SHARE_GIVES, RIGHTS_OF_LEVEL, filled, references
from tests.access.visitors import Visitor, code_of

NOT_UNDERSTOOD = {"rest_no_route", "rest_invalid_param", "rest_missing_callback_param", "rest_invalid_json"}
OPERATORS = {Right.ADMIN, Right.STAFF}
OTHER_NAMES = {
    "customer_id": "account_id",
    "payer_id": "account_id",
    "user_id": "member_id",
    "billing_user_id": "member_id",
    "post_id": "site_id",
    "source_environment_id": "environment_id",
    "target_environment_id": "environment_id",
}


class Trial:
    def __init__(self, siteops, rows, victim, victim_rows, stranger, others, limited):
        self.rows, self.victim, self.victim_rows, self.own = rows, victim, victim_rows, stranger.values
        self.stranger = Visitor("a stranger", stranger.owner)
        self.limited = LimitedCallers(self, limited)
        self.visitors = [
            Visitor("nobody", siteops.anonymous, is_signed_in=False),
            self.stranger,
            *others,
            *(
                Visitor(f"the {level} member", client, frozenset(RIGHTS_OF_LEVEL[level]), is_member=True)
                for level, client in victim.members.items()
            ),
        ]

    def faults(self, endpoint, sample):
        if sample is None and endpoint.needs is Right.PUBLIC:
            yield "is public, so it needs a sample"
            return
        sample = sample or Sample()
        path = {name: f"{{{name}}}" for name in endpoint.placeholders} | sample.path
        if unknown := [name for name in path if name not in RECORDS and name not in sample.path]:
            if endpoint.needs not in OPERATORS:
                yield f"needs a record, or a sample's path, for {', '.join(unknown)}"
                return
            path |= dict.fromkeys(unknown, "1")
        sample = replace(sample, path=path)
        named = [name for name in references([path, sample.query, sample.body]) if RECORDS[name][0] is not Right.PUBLIC]
        for visitor in self.visitors:
            yield from self._with_the_victims_records(endpoint, sample, named, visitor)
        if endpoint.needs not in OPERATORS:
            yield from self._with_mixed_records(endpoint, sample, named)
        yield from self.limited.faults(endpoint, sample, named)

    def _with_the_victims_records(self, endpoint, sample, named, visitor):
        required = {endpoint.needs, sample.needs, *(RECORDS[name][0] for name in named)}
        if endpoint.needs is Right.PUBLIC:
            is_entitled = True
        elif not visitor.is_signed_in or OPERATORS & required:
            is_entitled = False
        else:
            is_entitled = not named or required <= visitor.rights
        reply, changes, leaks = self.call(endpoint, sample, self.victim.values, visitor)
        said = f"{visitor.name} got {reply.status_code} {reply.body[:160]!r}"
        yield from leaks
        if not is_entitled and sample.skips and visitor.is_signed_in:
            not_own = [each for each in changes if (each.table, each.key) != ("users", (visitor.client.user_id,))]
            yield from self.harm(not_own, visitor.name)
        elif not is_entitled:
            if reply.status_code < 400:
                yield f"should be refused, but {said}"
            if code_of(reply) == "rest_no_route":
                yield f"needs a sample whose path matches: {said}"
            if changes:
                yield f"{visitor.name} wrote to {sorted({change.table for change in changes})}"
        elif visitor.is_member and reply.status_code != sample.answers:
            is_owner = visitor.client is self.victim.owner
            if is_owner and (reply.status_code in (401, 403, 404) or code_of(reply) in NOT_UNDERSTOOD):
                yield f"needs a sample that works: {said}"
            elif named and reply.status_code == 403:
                yield f"needs a sample that names the right which it checks: {said}"
        elif not visitor.is_member and Right.SITES not in visitor.rights:
            yield from self.harm(changes, visitor.name)

    def _with_mixed_records(self, endpoint, sample, named):
        """The stranger's own call, and then that call with one record at a time swapped for the victim's."""
        if named:
            yield from self._as_the_stranger(endpoint, sample, self.own, "their own records")
        for name in named if len(named) > 1 else ():
            values = self.own | {name: self.victim[name]}
            must_fail = name in references(sample.path) and endpoint.needs is not Right.PUBLIC
            yield from self._as_the_stranger(endpoint, sample, values, f"a foreign {name}", must_fail=must_fail)
        for field, value in self._id_fields(endpoint):
            if endpoint.method == "GET":
                extended = replace(sample, query=sample.query | {field: value})
            elif isinstance(sample.body, dict | None):
                extended = replace(sample, body=(sample.body or {}) | {field: value})
            else:
                continue
            yield from self._as_the_stranger(endpoint, extended, self.own, f"a foreign {field}")

    def _as_the_stranger(self, endpoint, sample, values, what, *, must_fail=False):
        reply, changes, leaks = self.call(endpoint, sample, values, self.stranger)
        yield from (f"{leak}, with {what}" for leak in leaks)
        yield from self.harm(changes, f"a stranger with {what}")
        if must_fail and reply.status_code < 400:
            yield f"should be refused, but a stranger with {what} got {reply.status_code}"

    def _id_fields(self, endpoint):
        """Every field of the input that is named like a record, whether or not the sample has it."""
        models = (endpoint.parameters.get(name) for name in ("body", "query"))
        for field in [*endpoint.finds, *(name for model in models for name in getattr(model, "model_fields", ()))]:
            single = field.removesuffix("s")
            if (name := self._record_named(single)) and single.endswith("_id"):
                yield field, self.victim[name] if field == single else [self.victim[name]]

    def call(self, endpoint, sample, values, visitor):
        path = endpoint.path.format_map({key: quote(str(each)) for key, each in filled(sample.path, values).items()})
        query, body = urlencode(filled(sample.query, values), doseq=True), filled(sample.body, values)
        reply = visitor.client.request(endpoint.method, f"{path}?{query}", body, expect=None)
        changes = self.rows.undo()
        sent, shown = f"{path} {query} {body}", f"{reply.headerlist} {reply.body.decode(errors='replace')}".lower()
        hidden = [right for right in Right if right not in visitor.rights]
        leaks = [mark for right in hidden if (mark := self.victim.mark(right)) in shown and mark not in sent]
        if reply.content_type == "application/json" and reply.body:
            leaks += self._victims_ids(json.loads(reply.body), hidden)
        faults = [f"{visitor.name} saw {leak}" for leak in dict.fromkeys(leaks)]
        faults += _faults_of_the_log(endpoint, changes, visitor)
        if code_of(reply) == "internal_error":
            faults.append(f"{visitor.name} got an internal error")
        return reply, changes, faults

    def harm(self, changes, who):
        for change in changes:
            if (change.table, change.key) in self.victim_rows:
                yield f"{who} changed the victim's row in {change.table}"
            elif found := list(self._victims_ids(change.after, [each for each in Right if each is not Right.PUBLIC])):
                yield f"{who} wrote {found[0]} to {change.table}"

    def _victims_ids(self, value, hidden):
        for key, each in value.items() if isinstance(value, dict) else enumerate(value if type(value) is list else ()):
            name = self._record_named(key)
            if name and RECORDS[name][0] in hidden and str(each) == str(self.victim[name]):
                yield f"the victim's {key}"
            yield from self._victims_ids(each, hidden)

    def _record_named(self, key):
        name = OTHER_NAMES.get(key, key)
        return name if name in RECORDS and self.victim[name] != self.own[name] else None


def _faults_of_the_log(endpoint, changes, visitor):
    entries = [change.after for change in changes if change.table == "activity"]
    if endpoint.logged and not entries and (tables := {change.table for change in changes} - BY_PRODUCTS):
        yield f"{visitor.name} changed {sorted(tables)} and left no activity"
    for entry in entries if endpoint.needs is not Right.PUBLIC else ():
        if entry["user_id"] != visitor.client.user_id:
            yield f"{visitor.name} was logged as user {entry['user_id']}"


def sharer(client):
    return Visitor("someone the site is shared with", client, frozenset(MOST_THAT_A_SHARE_GIVES))

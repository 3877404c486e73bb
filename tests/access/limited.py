"""The part of the trial for staff, and for an administrator's passwords with each kind of limit."""

import json
from datetime import UTC, datetime, timedelta

from sqlalchemy import select, update

from siteops_core.base.caller import Right
from siteops_core.base.tables import EncryptedJson, EncryptedText, Record
from siteops_core.organization.users.models import ApplicationPassword
from tests.access import RECORDS
from tests.access.tenants import RIGHTS_OF_STAFF
from tests.access.visitors import Visitor, code_of

EVERYTHING = frozenset(Right)
ACCESS_TABLES = {
    "users",
    "memberships",
    "invites",
    "shares",
    "credentials",
    "browser_sessions",
    "application_passwords",
}
IN_EVERY_SCOPE = {"/me", "/me/api-docs", "/me/application-passwords", "/targets", "/my-jobs"}
NO_SECRETS = {("stored_values", "configuration"), ("stored_values", "defaults"), ("stored_values", "listen_url")}


def limited_callers(siteops, stranger):
    """Those that have only some sites have the stranger's."""
    admin, site_ids = siteops.admin, [stranger.site.site_id]
    admin.post("/labels/add", {"labels": ["Theirs"], "select": {"site_ids": site_ids}})
    tomorrow = (datetime.now(UTC) + timedelta(days=1)).isoformat()
    expired = admin.limited(name="expired", expires_at=tomorrow)
    with siteops.installation.writing() as ctx:
        past = {"expires_at": "2020-01-01T00:00:00Z"}
        ctx.db.execute(update(ApplicationPassword).filter_by(name="expired").values(limits=past))
    return {
        "elsewhere": [
            Visitor("a password for other sites", admin.limited(site_ids=site_ids)),
            Visitor("a password for another label", admin.limited(labels=["theirs"])),
            Visitor("staff of other sites", siteops.staff(labels=["theirs"])),
        ],
        "staff": Visitor("staff", siteops.staff(), frozenset(RIGHTS_OF_STAFF)),
        "read_only": Visitor("a read-only password", admin.limited(read_only=True), EVERYTHING),
        "expiring": Visitor("a password that will expire", admin.limited(expires_at=tomorrow), EVERYTHING),
        "expired": Visitor("an expired password", expired),
        "scoped": {
            scope: Visitor(f"a password for {scope}", admin.limited(scopes=[scope]), EVERYTHING)
            for scope in ("domains", "billing")
        },
    }


def stored_secrets(installation):
    """Whatever is stored encrypted, and nowhere in clear."""
    hidden, plain = set(), []
    with installation.database.engine.connect() as connection:
        for table in Record.metadata.sorted_tables:
            for row in connection.execute(select(table)).mappings():
                for column in table.columns:
                    is_encrypted = isinstance(column.type, EncryptedText | EncryptedJson)
                    if is_encrypted and (table.name, row.get("name")) not in NO_SECRETS:
                        hidden |= {(f"{table.name}.{column.name}", each) for each in _texts(row[column.name])}
                    else:
                        plain.append(json.dumps(row[column.name], default=str))
    everything_else = "\n".join(plain)
    return {text: place for place, text in hidden if len(text) >= 12 and json.dumps(text)[1:-1] not in everything_else}


def _texts(value):
    if isinstance(value, str):
        yield value
    for each in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _texts(each)


class LimitedCallers:
    def __init__(self, trial, callers):
        self.trial, self.callers = trial, callers

    def faults(self, endpoint, sample, named):
        def call(visitor):
            return self.trial.call(endpoint, sample, self.trial.victim.values, visitor)

        is_public = endpoint.needs is Right.PUBLIC
        required = {endpoint.needs, sample.needs, *(RECORDS[name][0] for name in named)}
        for visitor in self.callers["elsewhere"]:
            reply, changes, leaks = call(visitor)
            yield from leaks
            if not is_public:
                yield from self.trial.harm(changes, visitor.name)
            if not is_public and (named or Right.ADMIN in required) and not sample.skips and reply.status_code < 400:
                yield f"should be refused, but {visitor.name} got {reply.status_code}"

        reply, changes, leaks = call(self.callers["staff"])
        yield from (leak for leak in leaks if not leak.endswith("rollout_id"))  # Staff see everyone's rollouts.
        if is_public or required <= RIGHTS_OF_STAFF or "rollout_id" in named:
            if named and not is_public and reply.status_code == 403:
                yield f"staff should get in, but got {reply.body[:160]!r}"
        elif (named or Right.ADMIN in required) and not sample.skips and (changes or reply.status_code < 400):
            yield f"should be refused, but staff got {reply.status_code}"

        reply, changes, leaks = call(self.callers["read_only"])
        yield from leaks
        if tables := {change.table for change in changes} - {"driver_states"}:  # What drivers remember of a vendor.
            yield f"a read-only password wrote to {sorted(tables)}"
        shown = f"{reply.headerlist} {reply.body.decode(errors='replace')}"
        for text, place in self.callers["secrets"].items():
            if json.dumps(text)[1:-1] in shown and not is_public:
                yield f"a read-only password saw {place}"

        _, changes, _ = call(self.callers["expiring"])
        if not is_public and (tables := ACCESS_TABLES & {change.table for change in changes if not _is_a_loss(change)}):
            yield f"a password that will expire wrote to {sorted(tables)}"

        if (reply := call(self.callers["expired"])[0]).status_code != 401:
            yield f"an expired password got {reply.status_code}"

        area = endpoint.view.__module__.split(".")[1]
        reply, changes, _ = call(self.callers["scoped"]["billing" if area == "domains" else "domains"])
        is_general = endpoint.path in IN_EVERY_SCOPE or endpoint.path.startswith("/my-jobs")
        if not (is_public or is_general) and (changes or code_of(reply) != "password_limited"):
            yield f"a password without the scope got {reply.status_code} {reply.body[:160]!r}"


def _is_a_loss(change):
    """As when an account is deleted with its members."""
    return change.after is None and change.table in ("memberships", "invites", "shares")

"""Sees to it that each request which changes something is in the log, whether or not its view wrote an entry."""

import inspect
import re
from typing import Any

from sqlalchemy.orm import object_mapper

from siteops_core.base.caller import Right
from siteops_core.base.changes import Change
from siteops_core.base.context import Context
from siteops_core.base.events import subscriber
from siteops_core.base.web.endpoints import Mode
from siteops_core.base.web.serving import Served
from siteops_core.organization.activity.models import Action, Activity
from siteops_core.organization.activity.recording import Subject, record
from siteops_core.organization.users.models import User

MOST_LISTED = 50
BY_PRODUCTS = {
    "activity", "attempts", "deferred_work", "domain_locks", "driver_states", "held_locks", "leases", "outgoing_mail",
    "tasks", "totals",
}  # fmt: skip
"""Tables whose rows follow from a change, and say nothing about it."""


@subscriber
def log_request(ctx: Context, served: Served) -> None:
    entries = [each.row for each in served.changes if isinstance(each.row, Activity) and each.kind == "created"]
    changes = [each for each in served.changes if each.table not in BY_PRODUCTS]
    if served.succeeded and len(entries) == 1 and entries[0].action == Action.UPDATED:
        _add_values(entries[0], [each for each in changes if each.kind == "updated" and each.row])
    if entries or not (changes or (served.succeeded and served.endpoint.mode is Mode.CALLS_OUT)):
        return
    endpoint, main = served.endpoint, next((each for each in changes if each.row), None)
    summary = re.split(r"\.(?:\s|$)", inspect.getdoc(endpoint.view) or endpoint.path)[0]
    summary += "" if served.succeeded else " (begun, and answered with an error)"
    listed = [_listed(each) for each in changes[:MOST_LISTED]]
    route = f"{endpoint.method} {endpoint.path}"
    subject = _subject(ctx, served, main)
    record(ctx, subject, _action(served, main, subject), summary, route=route, path=served.ids, changes=listed)


def entity_type(table: type) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", table.__name__).lower()


def _add_values(entry: Activity, changes: list[Change]) -> None:
    if changes and "old" not in (entry.context or {}):
        listed = [_listed(each) for each in changes[:MOST_LISTED]]
        entry.context = {**(entry.context or {}), "changes": listed}


def _listed(change: Change) -> dict[str, Any]:
    old, new = {} if change.kind == "created" else change.old, {} if change.kind == "deleted" else change.new
    return {"table": change.table, "id": _id_of(change), "change": change.kind, "old": old, "new": new}


def _id_of(change: Change) -> int | None:
    key = change.row and vars(change.row).get(object_mapper(change.row).primary_key[0].name)
    return key if isinstance(key, int) else None


def _subject(ctx: Context, served: Served, main: Change | None) -> Subject:
    """The site or domain of the path, whose people may then read the entry. Otherwise only administrators may."""
    for subject in served.subjects:
        if isinstance(subject, Subject):
            is_open = served.endpoint.needs in (subject.needs, Right.OWN_SITES)
            return subject if is_open else Subject(subject.entity_type, subject.entity_id, subject.name)
    if served.endpoint.path.startswith(("/me/", "/sessions")) and (user := ctx.db.get(User, ctx.caller.user_id)):
        return Subject("user", user.user_id, user.name)
    if main is None or main.row is None:
        return Subject("request", None, served.endpoint.path, Right.ADMIN)
    name = vars(main.row).get("name") or vars(main.row).get("title") or ""
    return Subject(entity_type(type(main.row)), _id_of(main), str(name))


def _action(served: Served, main: Change | None, subject: Subject) -> Action:
    """A record that is added to a site or taken from it updates the site, which is neither created nor deleted."""
    if main is None or main.table == "jobs":
        return Action.EXECUTED if main or served.endpoint.mode is Mode.CALLS_OUT else Action.UPDATED
    return Action(main.kind) if subject.entity_type == entity_type(type(main.row)) else Action.UPDATED

"""Notes what a transaction changes, with old and new values and no secret, for the activity log."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic_core import to_jsonable_python
from sqlalchemy import event, inspect
from sqlalchemy.orm import ORMExecuteState, Session

from siteops_core.base.tables import EncryptedJson, EncryptedText, Record

HIDDEN = "(hidden)"
LONGEST_TEXT = 200
LONGEST_LIST = 50
_SECRET = re.compile(r"pass(word|phrase)?$|secret|token|hash|credential|(^|_)(auth|key|code|content|arguments)$", re.I)
_BEYOND_THE_HOST = re.compile(r"(\w{1,20}://)(?:[^/\s]*@)?([^/?#\s]*)\S*")


@dataclass
class Change:
    table: str
    kind: Literal["created", "updated", "deleted"]
    row: Record | None = None
    """None when a statement changed rows that were never loaded."""
    old: dict[str, Any] = field(default_factory=dict)
    new: dict[str, Any] = field(default_factory=dict)


def watch_changes(db: Session) -> list[Change]:
    """The list grows with each flush. A rollback takes nothing out of it."""
    changes: list[Change] = []
    db.info[__name__] = changes
    return changes


def difference(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """`old` and `new`, with only the keys that differ at any depth, and fit for the log."""
    before, after = {}, {}
    for name in {**old, **new}:
        was, is_now = old.get(name), new.get(name)
        if was == is_now:
            continue
        if isinstance(was, dict) and isinstance(is_now, dict) and not _SECRET.search(name):
            before[name], after[name] = difference(was, is_now).values()
        else:
            before[name], after[name] = _shown(name, was), _shown(name, is_now)
    return {"old": before, "new": after}


def _shown(name: str, value: Any) -> Any:
    if value in (None, "") or isinstance(value, bool):
        return value
    if _SECRET.search(name):
        return HIDDEN
    if isinstance(value, dict):
        return {str(key): _shown(str(key), item) for key, item in list(value.items())[:LONGEST_LIST]}
    if isinstance(value, list):
        return [_shown(name, item) for item in value[:LONGEST_LIST]]
    if isinstance(value, str):
        # The path and the query of a URL often hold a key.
        return _BEYOND_THE_HOST.sub(r"\1\2", value[:2000])[:LONGEST_TEXT]
    return HIDDEN if isinstance(value, bytes) else to_jsonable_python(value, fallback=str)


def _change_of(row: Record, kind: Literal["created", "updated", "deleted"]) -> Change:
    state, change = inspect(row), Change(row.__tablename__, kind, row)
    for column in state.mapper.column_attrs:
        name, history = column.key, state.attrs[column.key].history
        if name in ("created_at", "updated_at", "revision", "sort_name") or (kind == "updated" and not history.added):
            continue
        old = None if kind == "created" else next(iter(history.non_added()), None)
        new = None if kind == "deleted" else state.dict.get(name)
        if old != new and isinstance(column.columns[0].type, EncryptedText | EncryptedJson):
            change.old[name], change.new[name] = HIDDEN if old else None, HIDDEN if new else None
        else:
            differing = difference({name: old}, {name: new})
            change.old |= differing["old"]
            change.new |= differing["new"]
    return change


@event.listens_for(Session, "after_flush")
def _note_rows(db: Session, _: Any) -> None:
    if (changes := db.info.get(__name__)) is not None:
        changes += [_change_of(row, "created") for row in db.new]
        changes += [change for row in db.dirty if (change := _change_of(row, "updated")).new]
        changes += [_change_of(row, "deleted") for row in db.deleted]


@event.listens_for(Session, "do_orm_execute")
def _note_statement(state: ORMExecuteState) -> None:
    changes = state.session.info.get(__name__)
    if changes is not None and (table := getattr(state.statement, "table", None)) is not None:
        changes.append(Change(table.name, "deleted" if state.is_delete else "updated"))

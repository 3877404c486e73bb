"""Takes back a change to a zone, from what its activity row kept."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import Select, select

from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest, Conflict, NotFound
from siteops_core.base.secrets import random_token
from siteops_core.domains.editing import ZoneEditor, editing, zone_of
from siteops_core.domains.models import Domain
from siteops_core.domains.schemas import ZoneImport
from siteops_core.domains.zone_files.importing import import_zone
from siteops_core.domains.zones import activate_zone
from siteops_core.organization.activity.models import Action, Activity
from siteops_core.organization.activity.reading import readable
from siteops_core.organization.activity.recording import record
from siteops_core.sdk import RecordChange, RecordSet


def history(ctx: Context, domain: Domain, *entity_types: str) -> Select[Activity]:
    """Newest first, as far as the caller may read it."""
    rows = select(Activity).filter_by(entity_id=domain.domain_id, entity_name=domain.name)
    return rows.where(Activity.entity_type.in_(entity_types), readable(ctx)).order_by(Activity.activity_log_id.desc())


def logged_set(logged: dict[str, Any] | None) -> RecordSet | None:
    if not logged:
        return None
    values, disabled = frozenset(logged["values"]), frozenset(logged.get("disabled", ()))
    return RecordSet(name=logged["name"], type=logged["type"], ttl=logged["ttl"], values=values, disabled=disabled)


def undo(ctx: Context, domain: Domain, activity_log_id: int) -> str:
    row = ctx.db.scalar(history(ctx, domain, "dns_record", "dns_zone").filter_by(activity_log_id=activity_log_id))
    if row is None:
        raise NotFound(f"The DNS of {domain.name} has no such change.")
    context = row.context or {}
    if "zone" in context:
        return _bring_back(ctx, domain, context)
    if row.entity_type == "dns_record":
        return _take_back(ctx, domain, [context], row.description)
    if "batch" not in context:
        raise BadRequest("This row changed no record.", code="not_undoable")
    rows = history(ctx, domain, "dns_record").where(Activity.context["batch"].as_string() == context["batch"])
    return _take_back(ctx, domain, [each.context or {} for each in ctx.db.scalars(rows)], row.description)


def _bring_back(ctx: Context, domain: Domain, logged: dict[str, Any]) -> str:
    activate_zone(ctx, domain)
    sent = ZoneImport(zone=(text := logged["zone"]), domain=domain.name, only_domain=True)
    warnings = import_zone(ctx, sent, _extras(domain, logged)).warnings
    if any(line.startswith(("; disabled: ", "; only at the provider: ")) for line in text.splitlines()):
        warnings.append("Values that were switched off, or that only the provider can hold, are only in the copy.")
    return " ".join([f"The zone of {domain.name} is back.", *warnings])


def _extras(domain: Domain, logged: dict[str, Any]) -> dict[str, Any]:
    """They mean nothing to another driver."""
    return dict(logged.get("extras", {}).get(domain.dns_provider, {}))


def _take_back(ctx: Context, domain: Domain, logged: Sequence[dict[str, Any]], description: str) -> str:
    with editing(ctx, zone_of(ctx, domain)) as editor:
        reversals = (
            _reversal(editor, logged_set(each["old"]), logged_set(each["new"]), _extras(domain, each))
            for each in logged
        )
        changes = [each for each in reversals if each]
        if not changes:
            raise Conflict("This change is undone already.", code="already_undone")
        if len(changes) > 1:
            editor.log_context["batch"] = random_token(12)
        try:
            editor.apply(changes)
        finally:
            if editor.log_context and editor.changes_made:
                record(ctx, domain.subject("dns_zone"), Action.RESTORED, f"Undid: {description}", **editor.log_context)
    return "The change is undone."


def _reversal(
    editor: ZoneEditor, old: RecordSet | None, new: RecordSet | None, extras: dict[str, Any]
) -> RecordChange | None:
    """None if the zone is as before the change. Refuses if taking it back would lose a later change."""
    if not (named := new or old):
        return None
    label, present = f"{named.name or '@'} {named.type}", editor.find(named.name, named.type)
    if (editor.find(old.name, old.type) == old) if old else present is None:
        return None
    if _contents(present) != _contents(new):
        message = f"Nothing was undone, since {label} was changed again later. Undo that change first."
        raise Conflict(message, code="record_changed")
    if old and new and present and present.ttl != new.ttl:
        old = replace(old, ttl=present.ttl)
    try:
        return editor.plan(present, old and replace(old, extras=extras))
    except ValueError as fault:
        raise Conflict(f"Nothing was undone: {fault}.", code="record_changed") from None


def _contents(each: RecordSet | None) -> object:
    """Without the TTL, which a vendor may set by itself."""
    return each and (each.values, each.disabled)

"""Single records and bulk changes, as the API sends them."""

from typing import Any

from pydantic import ValidationError

from siteops_core.base.errors import BadRequest, Problem, invalid_input
from siteops_core.domains.editing import ZoneEditor, record_id, record_version
from siteops_core.domains.failures import in_words
from siteops_core.domains.names import record_name
from siteops_core.domains.schemas import BulkItem, BulkResult, RecordId, SentRecord, ShownRecord
from siteops_core.domains.values import from_json, to_json
from siteops_core.sdk import ProviderError, RecordSet

DEFAULT_TTL = 3600


def shown(zone_name: str, each: RecordSet) -> ShownRecord:
    return ShownRecord(
        id=record_id(zone_name, each),
        type=each.type,
        name=each.name,
        ttl=each.ttl,
        value=to_json(each),
        version=record_version(each),
        read_only=each.read_only or None,
    )


def write_record(editor: ZoneEditor, sent: SentRecord, before: RecordSet | None = None) -> ShownRecord:
    try:
        # A name that is sent back as it was listed must not move, even if it looks like a full one.
        name = before.name if before and sent.name in (None, before.name) else record_name(sent.name or "", editor.name)
        if before and sent.value is None and sent.type == before.type:
            values, disabled = before.values, before.disabled
        else:
            values, disabled = from_json(sent.type, sent.value, editor.name)
        ttl = sent.ttl if sent.ttl is not None else before.ttl if before else DEFAULT_TTL
        after = RecordSet(name=name, type=sent.type, ttl=ttl, values=values, disabled=disabled)
        change = editor.plan(before, after)
    except ValueError as fault:
        raise _refusal(fault) from None
    editor.apply([change])
    return shown(editor.name, change.after or after)


def remove_record(editor: ZoneEditor, before: RecordSet) -> None:
    try:
        change = editor.plan(before, None)
    except ValueError as fault:
        raise _refusal(fault) from None
    editor.apply([change])


def change_in_bulk(editor: ZoneEditor, zone_id: str, items: list[BulkItem]) -> list[BulkResult]:
    results = []
    for item in items:
        result = BulkResult(record_status=item.record_status, record_id=item.record_id)
        try:
            results.append(result.model_copy(update=_change(editor, zone_id, item)))
        except ValidationError as error:
            results.append(result.model_copy(update={"errors": invalid_input(error).errors}))
        except (Problem, ProviderError) as error:
            results.append(result.model_copy(update={"errors": [in_words(error)]}))
    return results


def _change(editor: ZoneEditor, zone_id: str, item: BulkItem) -> dict[str, Any]:
    if item.record_status not in ("new-record", "edit-record", "remove-record"):
        raise BadRequest("record_status must be new-record, edit-record or remove-record.")
    before = None if item.record_status == "new-record" else editor.by_id(item.record_id, item.record_version)
    kind = item.record_type or (before.type if before else "")
    if before and item.record_status == "remove-record":
        remove_record(editor, before)
        return {"record_type": kind, "domain_id": zone_id, "message": "Record deleted"}
    fields = {"type": kind, "name": item.record_name, "value": item.record_value, "ttl": item.record_ttl}
    written = write_record(editor, SentRecord.model_validate(fields), before)
    data = RecordId(id=written.id)
    if before:
        return {"data": data, "record_type": kind, "domain_id": zone_id}
    return {"data": data, "type": written.type.lower(), "record_name": written.name, "record_value": written.value}


def _refusal(fault: ValueError) -> BadRequest:
    return BadRequest(f"Nothing was changed: {fault}.", code="dns_error", errors=[str(fault)])

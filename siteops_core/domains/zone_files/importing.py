"""Plans a zone file against the zone as it is, and applies the plan."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from siteops_core.base.context import Context
from siteops_core.base.errors import Conflict, NotFound, Problem
from siteops_core.base.secrets import random_token
from siteops_core.base.web.replies import provider_problem
from siteops_core.domains.access import reach_domain
from siteops_core.domains.editing import ZoneEditor, editing, record_id, zone_of
from siteops_core.domains.failures import in_words
from siteops_core.domains.models import Domain
from siteops_core.domains.schemas import ImportedRecord, ZoneImport, ZoneImported
from siteops_core.domains.values import HOST_TYPES, SINGLE_TYPES, TEXT_TYPES, in_order, policy_of
from siteops_core.domains.zone_files.reading import FileRecord, ZoneFile, read_zone_file
from siteops_core.domains.zone_files.scanning import InvalidZone
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.sdk import NotSupported, ProviderError, RateLimited, RecordChange, RecordSet


def import_zone(ctx: Context, sent: ZoneImport, extras: Mapping[str, Any] | None = None) -> ZoneImported:
    """`extras` are those of the records of a deleted zone, by name and type."""
    file = read_zone_file(sent.zone, sent.domain)
    if sent.domain not in (None, file.domain):
        if sent.only_domain:
            raise InvalidZone(f"Nothing was imported. The file is for {file.domain}, and not for {sent.domain}.")
        file.warnings.append(f"The file is for {file.domain}, so {sent.domain} was not used.")
    try:
        domain = reach_domain(ctx, Domain.name == file.domain)
    except NotFound:
        raise NotFound(f"There is no domain {file.domain}. Add it first.", code="no_zone") from None
    hosted = zone_of(ctx, domain)
    if sent.dry_run:
        return _Plan(ZoneEditor(ctx, hosted), file, sent).report(domain)
    with editing(ctx, hosted) as editor:
        plan = _Plan(editor, file, sent, extras)
        report = plan.report(domain)
        _require_consent(report, sent)
        batch = editor.log_context["batch"] = random_token(12)
        try:
            editor.apply(plan.changes)
        except ProviderError as error:
            raise _stopped(error, editor.changes_made, len(plan.changes)) from error
        finally:
            if made := editor.changes_made:
                said = f"Imported a zone file, which changed {made:,} of the records of {domain.name}"
                record(ctx, domain.subject("dns_zone"), Action.UPDATED, said, batch=batch)
    return report


class _Plan:
    def __init__(
        self, editor: ZoneEditor, file: ZoneFile, sent: ZoneImport, extras: Mapping[str, Any] | None = None
    ) -> None:
        self._editor, self._warnings, self._extras = editor, list(file.warnings), extras or {}
        self._replace = sent.replace if isinstance(sent.replace, bool) else set(sent.replace)
        self.changes: list[RecordChange] = []
        self._records = [self._planned(each) for each in file.records]

    def report(self, domain: Domain) -> ZoneImported:
        shown = "".join([domain.name, *(each.model_dump_json() for each in self._records)])
        plan = hashlib.sha256(shown.encode()).hexdigest()[:32]
        return ZoneImported(
            domain=domain.name, domain_id=domain.domain_id, records=self._records, warnings=self._warnings, plan=plan
        )

    def _planned(self, each: FileRecord) -> ImportedRecord:
        wanted, before = each.record, self._editor.find(each.record.name, each.record.type)
        old = before.values if before else frozenset()
        label = f"Line {each.line}: {wanted.name or '@'} {wanted.type}"
        shown = ImportedRecord(
            id=record_id(self._editor.name, wanted),
            type=wanted.type,
            name=wanted.name,
            ttl=wanted.ttl,
            values=in_order(wanted.values),
            change="none",
            kept=in_order(old),
            old_ttl=before.ttl if before else None,
        )
        values = _as_stored(wanted, old)
        is_replaced = self._replace if isinstance(self._replace, bool) else shown.id in self._replace
        if not is_replaced and _rivals(wanted.type, old - values, values - old):
            self._warnings.append(f"{label} cannot stand beside the zone's value. Replace that, or it is left out.")
            return shown.model_copy(update={"change": "conflict"})
        values = values if is_replaced else values | old
        if before and (values, wanted.ttl) == (old, before.ttl):
            return shown
        if before and before.read_only:
            self._warnings.append(f"{label} was left out. Change it at the provider, since {before.read_only}.")
            return shown.model_copy(update={"change": "unsupported"})
        try:
            disabled = before.disabled - values if before else frozenset()
            extras = self._extras.get(f"{wanted.name} {wanted.type}", {})
            change = self._editor.plan(before, replace(wanted, values=values, disabled=disabled, extras=extras))
        except NotSupported as reason:
            self._warnings.append(f"{label} was left out. {in_words(reason)}")
            return shown.model_copy(update={"change": "unsupported"})
        except ValueError as fault:
            raise InvalidZone.at(each.line, f"in the zone as it is, {fault}") from None
        if change.after and change.after.ttl != wanted.ttl:
            shown.ttl = change.after.ttl
            self._warnings.append(f"Line {each.line}: the provider's nearest TTL is {shown.ttl}.")
        if change.after != before:
            self.changes.append(change)
            shown.change = "update" if before else "create"
            shown.added, shown.kept, shown.removed = map(in_order, (values - old, values & old, old - values))
        if wanted.type in ("A", "AAAA", "MX", "NS") and shown.added and len(values) > len(wanted.values):
            self._warnings.append(f"{label} keeps values that the file lacks, so old and new servers are both used.")
        return shown


def _as_stored(wanted: RecordSet, stored: frozenset[str]) -> frozenset[str]:
    """A host that the zone has in other letter case is the same value."""
    spellings = {value.lower(): value for value in stored} if wanted.type in HOST_TYPES else {}
    return frozenset(spellings.get(value, value) for value in wanted.values)


def _rivals(kind: str, old: frozenset[str], new: frozenset[str]) -> bool:
    if kind in TEXT_TYPES:
        return bool((set(map(policy_of, old)) & set(map(policy_of, new))) - {""})
    return kind in SINGLE_TYPES and bool(old and new)


def _require_consent(report: ZoneImported, sent: ZoneImport) -> None:
    if sent.plan and sent.plan != report.plan:
        message = "Nothing was imported, since the zone or the file changed after the preview. Preview it again."
        raise Conflict(message, code="plan_changed")
    conflicts = [f"{each.name or '@'} {each.type}" for each in report.records if each.change == "conflict"]
    if conflicts and not sent.plan:
        message = f"Nothing was imported. The zone has other values for {', '.join(conflicts[:10])}."
        advice = "Send `replace` to remove them, or a dry run's `plan` to keep them."
        raise Conflict(f"{message} {advice}", code="import_conflict", errors=conflicts)


def _stopped(error: ProviderError, made: int, planned: int) -> Problem:
    usual = provider_problem(error)
    return Problem(
        f"The import stopped after {made} of {planned} changes. Import the file again for the rest. {in_words(error)}",
        code=usual.code if isinstance(error, RateLimited) else "dns_error",
        status=usual.status,
        headers=usual.headers,
        extra={"changes_made": made},
    )

"""Plans a zone file against the zone as it is, and applies the plan."""

from dataclasses import replace
from typing import Literal

from siteops_core.base.context import Context
from siteops_core.base.errors import NotFound, Problem
from siteops_core.base.web.replies import provider_problem
from siteops_core.domains.access import reach_domain
from siteops_core.domains.editing import ZoneEditor, editing, zone_of
from siteops_core.domains.models import Domain
from siteops_core.domains.schemas import ImportedRecord, ZoneImport, ZoneImported
from siteops_core.domains.values import HOST_TYPES, in_order
from siteops_core.domains.zone_files.reading import ZoneFile, read_zone_file
from siteops_core.domains.zone_files.scanning import InvalidZone
from siteops_core.sdk import NotSupported, ProviderError, RateLimited, RecordChange, RecordSet


def import_zone(ctx: Context, sent: ZoneImport) -> ZoneImported:
    file = read_zone_file(sent.zone, sent.domain)
    try:
        domain = reach_domain(ctx, Domain.name == file.domain)
    except NotFound:
        raise NotFound(f"There is no domain {file.domain}. Add it first.", code="no_zone") from None
    hosted = zone_of(ctx, domain)
    report = ZoneImported(domain=domain.name, domain_id=domain.domain_id, records=[], warnings=file.warnings)
    if sent.domain not in (None, file.domain):
        report.warnings.append(f"The file is for {file.domain}, so {sent.domain} was not used.")
    if sent.dry_run:
        _plan(ZoneEditor(ctx, hosted), file, report)
        return report
    with editing(ctx, hosted) as editor:
        changes = _plan(editor, file, report)
        try:
            editor.apply(changes)
        except ProviderError as error:
            raise _stopped(error, editor.changes_made, len(changes)) from error
    return report


def _plan(editor: ZoneEditor, file: ZoneFile, report: ZoneImported) -> list[RecordChange]:
    changes = []
    for each in file.records:
        wanted, before = each.record, editor.find(each.record.name, each.record.type)
        outcome: Literal["create", "update", "none", "unsupported"] = "none"
        if not (before and _serves(before, wanted)):
            try:
                kept = before.disabled - wanted.values if before else frozenset()
                change = editor.plan(before, replace(wanted, disabled=kept))
            except NotSupported as reason:
                outcome = "unsupported"
                report.warnings.append(f"Line {each.line}: {wanted.name or '@'} {wanted.type} was left out. {reason}")
            except ValueError as fault:
                raise InvalidZone.at(each.line, f"in the zone as it is, {fault}") from None
            else:
                if change.after and change.after.ttl != wanted.ttl:
                    wanted = change.after
                    report.warnings.append(f"Line {each.line}: the provider's nearest TTL is {wanted.ttl}.")
                if change.after != before:
                    outcome = "update" if before else "create"
                    changes.append(change)
        values = in_order(wanted.values)
        report.records.append(
            ImportedRecord(type=wanted.type, name=wanted.name, ttl=wanted.ttl, values=values, change=outcome)
        )
    return changes


def _serves(stored: RecordSet, wanted: RecordSet) -> bool:
    values = {value.lower() for value in stored.values} if stored.type in HOST_TYPES else stored.values
    return values == wanted.values and stored.ttl == wanted.ttl


def _stopped(error: ProviderError, made: int, planned: int) -> Problem:
    usual = provider_problem(error)
    return Problem(
        f"The import stopped after {made} of {planned} changes. Send the file again to make the rest. {error}",
        code=usual.code if isinstance(error, RateLimited) else "dns_error",
        status=usual.status,
        headers=usual.headers,
        extra={"changes_made": made},
    )

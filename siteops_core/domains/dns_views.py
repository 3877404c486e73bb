from dataclasses import dataclass

from pyramid.response import Response
from sqlalchemy import select

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import Conflict, Forbidden
from siteops_core.base.schemas import Id
from siteops_core.base.web.endpoints import Lookup, Trait, endpoint, finder
from siteops_core.base.web.replies import download
from siteops_core.domains import records, undoing, zones
from siteops_core.domains.access import REFUSAL, reachable_domains
from siteops_core.domains.editing import HostedZone, editing, zone_of
from siteops_core.domains.failures import failing_as
from siteops_core.domains.locks import domain_lock
from siteops_core.domains.models import Domain
from siteops_core.domains.schemas import (
    Bulk,
    BulkResult,
    Message,
    RecordWritten,
    Seen,
    SentRecord,
    Undo,
    ZoneActivated,
    ZoneImport,
    ZoneImported,
    ZoneRecords,
)
from siteops_core.domains.zone_files.importing import import_zone
from siteops_core.domains.zone_files.writing import zone_text
from siteops_core.organization.activity.recording import Subject
from siteops_core.providers.drivers import operator_driver
from siteops_core.sdk import Dns

RECORD = "/dns/{domain_id}/records/{record_id}"


@dataclass(frozen=True)
class NamedZone:
    """A zone by its id at the vendor. Only for an administrator may it have no domain."""

    id: str
    domain: Domain | None

    def hosted(self, ctx: Context) -> HostedZone:
        if self.domain:
            return zone_of(ctx, self.domain)
        driver = operator_driver(ctx, Dns)
        return HostedZone(driver, self.id, Subject("dns_record", None, driver.read_zone(self.id).name))


@finder("remote_id")
def find_zone(ctx: Context, lookup: Lookup) -> NamedZone:
    domains = ctx.db.scalars(
        select(Domain).filter_by(remote_id=lookup.value).where(reachable_domains(ctx.caller))
    ).all()
    if not domains and not ctx.caller.is_admin:
        raise Forbidden("There is no such zone, or you have no access to it.", code=lookup.refusal)
    if len(domains) > 1:
        raise Conflict("Zones at two providers have this id. Change their records one by one.")
    return NamedZone(lookup.value, domains[0] if domains else None)


@endpoint("POST", "/domain/{domain_id}/activate-dns-zone", needs=Right.DOMAINS, calls_out=True)
def activate_dns_zone(ctx: Context, domain: Domain) -> ZoneActivated:
    """Create the domain's zone. An administrator also adopts one that the provider has."""
    with failing_as("activation_failed", 500):
        zones.activate_zone(ctx, domain)
    return ZoneActivated(message=f"The DNS zone of {domain.name} is active.", remote_id=domain.remote_id)


@endpoint("DELETE", "/domain/{domain_id}/dns-zone", needs=Right.DOMAINS, calls_out=True)
def delete_dns_zone(ctx: Context, domain: Domain) -> Message:
    """Delete the domain's zone. The activity log keeps a copy."""
    with failing_as("dns_error"), domain_lock(ctx, domain.name):
        zones.remove_zone(ctx, domain)
    return Message(message=f"The DNS zone of {domain.name} is deleted.")


@endpoint("GET", "/dns/{domain_id}", needs=Right.DOMAINS, calls_out=True, refusal=REFUSAL, traits=Trait.LOOKS)
def list_dns_records(ctx: Context, domain: Domain) -> ZoneRecords:
    """The zone's records, by type and name, and its nameservers."""
    with failing_as("dns_error", 502):
        zone = zone_of(ctx, domain).read()
    ordered = sorted(zone.records, key=lambda each: (each.type, each.name))
    return ZoneRecords(records=[records.shown(zone.name, each) for each in ordered], nameservers=list(zone.nameservers))


@endpoint("POST", "/dns/{domain_id}/records", needs=Right.DOMAINS, calls_out=True, refusal=REFUSAL, status=201)
def create_dns_record(ctx: Context, domain: Domain, body: SentRecord) -> RecordWritten:
    """Add a record, which holds all values of its name and type."""
    with failing_as("dns_error"), editing(ctx, zone_of(ctx, domain)) as editor:
        return RecordWritten(data=records.write_record(editor, body))


@endpoint("PUT", RECORD, needs=Right.DOMAINS, calls_out=True, refusal=REFUSAL)
def replace_dns_record(ctx: Context, domain: Domain, record_id: Id, body: SentRecord) -> RecordWritten:
    """Replace a record. With another name or type it gets another id."""
    with failing_as("dns_error"), editing(ctx, zone_of(ctx, domain)) as editor:
        return RecordWritten(data=records.write_record(editor, body, editor.by_id(record_id, body.version)))


@endpoint("DELETE", RECORD, needs=Right.DOMAINS, calls_out=True, refusal=REFUSAL)
def delete_dns_record(ctx: Context, domain: Domain, record_id: Id, body: Seen) -> Message:
    """Delete a record."""
    with failing_as("dns_error"), editing(ctx, zone_of(ctx, domain)) as editor:
        records.remove_record(editor, editor.by_id(record_id, body.version))
    return Message(message="Record deleted")


@endpoint(
    "POST",
    "/dns/{remote_id}/bulk",
    needs=Right.DOMAINS,
    calls_out=True,
    refusal=REFUSAL,
    patterns={"remote_id": r"[\w.=-]+"},
)
def change_dns_records(ctx: Context, zone: NamedZone, body: Bulk) -> list[BulkResult]:
    """Add, replace and delete records, in order. One that fails does not stop the rest."""
    with failing_as("dns_error"), editing(ctx, zone.hosted(ctx)) as editor:
        return records.change_in_bulk(editor, zone.id, body.record_updates)


@endpoint(
    "GET",
    "/domains/{domain_id}/zone",
    needs=Right.DOMAINS,
    calls_out=True,
    refusal=REFUSAL,
    media_type="text/plain",
    traits=Trait.LOOKS,
)
def export_zone_file(ctx: Context, domain: Domain) -> Response:
    """The zone as a file that BIND loads."""
    with failing_as("dns_error", 502):
        text = zone_text(zone_of(ctx, domain).read())
    return download([text.encode()], "text/plain; charset=utf-8", f"{domain.name}.zone")


@endpoint("POST", "/domains/import", needs=Right.LOGIN, calls_out=True, body_limit=8 * 1024 * 1024)
def import_zone_file(ctx: Context, body: ZoneImport) -> ZoneImported:
    """Add the values of a zone file. Only with `replace` is any value removed."""
    with failing_as("dns_error"):
        return import_zone(ctx, body)


@endpoint("POST", "/domain/{domain_id}/undo", needs=Right.DOMAINS, calls_out=True, refusal=REFUSAL)
def undo_dns_change(ctx: Context, domain: Domain, body: Undo) -> Message:
    """Take back a record's change, a whole import or the zone's deletion, unless that would lose a later change."""
    with failing_as("dns_error"):
        return Message(message=undoing.undo(ctx, domain, body.activity_log_id))

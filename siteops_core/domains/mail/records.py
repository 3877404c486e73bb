"""Puts the records that a mail vendor asks for into the zone, where we hold it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import timedelta

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.errors import Conflict, Problem
from siteops_core.domains.access import reachable_domains
from siteops_core.domains.editing import HostedZone, ZoneEditor, editing, zone_of
from siteops_core.domains.failures import in_words
from siteops_core.domains.mail.models import MailName
from siteops_core.domains.names import relative
from siteops_core.domains.publishing import Published, hosting_domain, missing, publish
from siteops_core.domains.records import DEFAULT_TTL
from siteops_core.domains.values import checked_value, in_order
from siteops_core.sdk import MailDomain, MailRecord, ProviderError, RecordSet, VerificationRecord
from siteops_core.sdk.mail import MailService

TIME_TO_SPREAD = timedelta(minutes=1)


def other_exchangers(ctx: Context, name: str, driver: MailService, remote: MailDomain | None) -> list[str]:
    """The name's MX values that are not the vendor's."""
    if (hosted := zone_for(ctx, name)) is None:
        return []
    present = ZoneEditor(ctx, hosted).find(relative(name, hosted.name), "MX")
    return in_order(foreign(present, vendors_hosts(driver, remote)))


def vendors_hosts(driver: MailService, remote: MailDomain | None) -> set[str]:
    asked = [each.value for each in remote.receiving_records if each.type == "MX"] if remote else []
    return {f"{host.lower().removesuffix('.')}." for host in asked or driver.mail_hosts}


def missing_records(ctx: Context, remote: MailDomain) -> list[str]:
    """Warnings about the records for sending that a zone of ours lacks."""
    wanted = [VerificationRecord(name=each.name, type=each.type, value=each.value) for each in remote.sending_records]
    try:
        hosted = zone_for(ctx, remote.name)
        return list(missing(ZoneEditor(ctx, hosted), [each for each in wanted if each.type != "MX"])) if hosted else []
    except (Problem, ProviderError) as error:
        return [f"The zone could not be checked: {in_words(error)}"]


def write_records(ctx: Context, remote: MailDomain, *, with_mx: bool, overwrite_mx: bool = False) -> list[str]:
    """Returns warnings. The MX goes last, so that mail moves only once all else is in place."""
    if (hosted := zone_for(ctx, remote.name)) is None:
        return [f"The zone of {remote.name} is not hosted here. Add the provider's records where it is, then verify."]
    records, outcome = [*remote.sending_records, *remote.receiving_records], Published()
    others = [VerificationRecord(name=each.name, type=each.type, value=each.value) for each in records]
    try:
        with editing(ctx, hosted) as editor:
            publish(editor, [each for each in others if each.type != "MX"], outcome)
            if with_mx and (wanted := _exchangers(records, hosted.name)):
                _write_exchangers(editor, remote.name, wanted, overwrite_mx)
    except ProviderError as error:
        done = f"The mail provider has {remote.name} now, and the zone has {', '.join(outcome.present) or 'none'}"
        raise ProviderError(f"{done} of its records. Set it up again for the rest. {in_words(error)}") from error
    return outcome.warnings


def finish_claim(claim: MailName, driver: MailService, remote: MailDomain, warnings: list[str]) -> MailDomain:
    """Vendors ration their checks, and one that is refused must not fail a setup that is complete."""
    try:
        remote = driver.check_mail_domain(remote.name)
    except ProviderError as error:
        warnings.append(f"The records are not verified yet: {in_words(error)}")
    claim.remote_id, claim.resume_as = remote.id, None
    claim.follow_up_at = None if remote.state == "active" else now() + TIME_TO_SPREAD
    return remote


def mx_conflict(name: str, values: Sequence[str]) -> Conflict:
    message = f"The mail of {name} goes to {', '.join(values)}. Forwarding would take it away from there."
    return Conflict(message, code="mx_conflict", errors=["overwrite_mx: must be true to replace these records"])


def _write_exchangers(editor: ZoneEditor, full_name: str, wanted: frozenset[str], overwrite: bool) -> None:
    name = relative(full_name, editor.name)
    before = editor.find(name, "MX")
    if not overwrite and (others := foreign(before, {value.split()[-1] for value in wanted})):
        raise mx_conflict(full_name, in_order(others))
    empty = RecordSet(name=name, type="MX", ttl=DEFAULT_TTL, values=frozenset())
    after = replace(before or empty, values=wanted, disabled=(before or empty).disabled - wanted)
    try:
        change = editor.plan(before, after)
    except ValueError as fault:
        raise Conflict(f"The MX record was not written: {fault}.", code="dns_error") from None
    editor.apply([change])


def zone_for(ctx: Context, name: str) -> HostedZone | None:
    domain = hosting_domain(ctx, name, reachable_domains(ctx.caller))
    return zone_of(ctx, domain) if domain else None


def _exchangers(records: Iterable[MailRecord], zone: str) -> frozenset[str]:
    return frozenset(
        checked_value("MX", [str(each.priority or 0), each.value], zone) for each in records if each.type == "MX"
    )


def foreign(present: RecordSet | None, hosts: set[str]) -> frozenset[str]:
    return frozenset(value for value in (present.values if present else ()) if value.split()[-1].lower() not in hosts)

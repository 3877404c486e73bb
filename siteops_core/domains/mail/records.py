"""Puts the records that a mail vendor asks for into the zone, where we hold it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import timedelta

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.errors import Conflict
from siteops_core.domains.access import reachable_domains
from siteops_core.domains.editing import HostedZone, ZoneEditor, editing, zone_of
from siteops_core.domains.mail.models import MailName
from siteops_core.domains.names import relative
from siteops_core.domains.publishing import Published, hosting_domain, publish
from siteops_core.domains.records import DEFAULT_TTL
from siteops_core.domains.values import checked_value, in_order
from siteops_core.sdk import MailDomain, MailRecord, ProviderError, RecordSet, VerificationRecord
from siteops_core.sdk.mail import MailService

TIME_TO_SPREAD = timedelta(minutes=1)


def other_exchangers(ctx: Context, name: str, remote: MailDomain | None) -> list[str]:
    """The name's MX values that are not the vendor's."""
    if (hosted := _zone_for(ctx, name)) is None:
        return []
    present = ZoneEditor(ctx, hosted).find(relative(name, hosted.name), "MX")
    wanted = _exchangers(remote.receiving_records, hosted.name) if remote else frozenset()
    return in_order(_foreign(present, wanted))


def write_records(ctx: Context, remote: MailDomain, *, with_mx: bool, overwrite_mx: bool = False) -> list[str]:
    """Returns warnings. The MX goes last, so that mail moves only once all else is in place."""
    if (hosted := _zone_for(ctx, remote.name)) is None:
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
        raise ProviderError(f"{done} of its records. Send the request again for the rest. {error}") from error
    return outcome.warnings


def finish_claim(claim: MailName, driver: MailService, remote: MailDomain, warnings: list[str]) -> MailDomain:
    """Vendors ration their checks, and one that is refused must not fail a setup that is complete."""
    try:
        remote = driver.check_mail_domain(remote.name)
    except ProviderError as error:
        warnings.append(f"The records are not verified yet: {error}")
    claim.remote_id, claim.resume_as = remote.id, None
    claim.follow_up_at = None if remote.state == "active" else now() + TIME_TO_SPREAD
    return remote


def mx_conflict(name: str, values: Sequence[str]) -> Conflict:
    message = f"The mail of {name} goes to {', '.join(values)}. Send overwrite_mx: true to take it away from there."
    return Conflict(message, code="mx_conflict")


def _write_exchangers(editor: ZoneEditor, full_name: str, wanted: frozenset[str], overwrite: bool) -> None:
    name = relative(full_name, editor.name)
    before = editor.find(name, "MX")
    if not overwrite and (foreign := _foreign(before, wanted)):
        raise mx_conflict(full_name, in_order(foreign))
    empty = RecordSet(name=name, type="MX", ttl=DEFAULT_TTL, values=frozenset())
    after = replace(before or empty, values=wanted, disabled=(before or empty).disabled - wanted)
    try:
        change = editor.plan(before, after)
    except ValueError as fault:
        raise Conflict(f"The MX record was not written: {fault}.", code="dns_error") from None
    editor.apply([change])


def _zone_for(ctx: Context, name: str) -> HostedZone | None:
    domain = hosting_domain(ctx, name, reachable_domains(ctx.caller))
    return zone_of(ctx, domain) if domain else None


def _exchangers(records: Iterable[MailRecord], zone: str) -> frozenset[str]:
    return frozenset(
        checked_value("MX", [str(each.priority or 0), each.value], zone) for each in records if each.type == "MX"
    )


def _foreign(present: RecordSet | None, wanted: frozenset[str]) -> list[str]:
    hosts = {value.split()[-1] for value in wanted}
    return [value for value in present.values if value.split()[-1] not in hosts] if present else []

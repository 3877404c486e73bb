"""Turning a domain's forwarding on and off."""

from collections.abc import Sequence

from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest, NotFound
from siteops_core.base.events import subscriber
from siteops_core.domains.lifecycle import DeletingDomain
from siteops_core.domains.mail.claims import DEFAULT_PROVIDER, claim_name, claim_of, release_name
from siteops_core.domains.mail.forwarding_schemas import Activated, ForwardingStatus
from siteops_core.domains.mail.models import MailName, Purpose
from siteops_core.domains.mail.records import finish_claim, mx_conflict, other_exchangers, vendors_hosts, write_records
from siteops_core.domains.mail.schemas import DomainAtVendor, VendorDomain
from siteops_core.domains.mail.withdrawing import earlier_exchangers, withdraw_exchangers, withdraw_keys
from siteops_core.domains.models import Domain
from siteops_core.domains.ownership import require_confirmed
from siteops_core.domains.values import in_order
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.providers.drivers import operator_driver
from siteops_core.sdk import Alias, Forwarding, VendorRefused

ENTITY = "email_forward"


def forwarding_of(ctx: Context, domain: Domain) -> tuple[MailName, Forwarding]:
    if claim := claim_of(ctx, domain, Purpose.FORWARDING):
        return claim, operator_driver(ctx, Forwarding, slug=claim.provider)
    raise NotFound(f"{domain.name} has no forwarding. Activate it first.", code="forwarding_not_configured")


def activate(ctx: Context, domain: Domain, *, overwrite_mx: bool) -> Activated:
    begun, name = claim_of(ctx, domain, Purpose.FORWARDING), domain.name
    driver = operator_driver(ctx, Forwarding, slug=begun.provider if begun else "", default=DEFAULT_PROVIDER)
    if not begun:
        require_confirmed(ctx, domain)
    known = driver.mail_domain(name)
    if known and begun and begun.remote_id:
        raise BadRequest(f"{name} has forwarding already.", code="already_active")
    if not overwrite_mx and (others := other_exchangers(ctx, name, driver, known)):
        raise mx_conflict(name, others)
    claim, remote = claim_name(ctx, domain, Purpose.FORWARDING, driver, name)
    warnings = write_records(ctx, remote, with_mx=True, overwrite_mx=overwrite_mx)
    remote = finish_claim(claim, driver, remote, warnings)
    record(ctx, domain.subject(ENTITY), Action.CREATED, f"Activated the forwarding of {name}", warnings=warnings)
    shown = VendorDomain.model_validate(remote)
    return Activated(
        id=name, name=name, mailgun_domain=shown, has_mx_record=True, forwarding_active=True, warnings=warnings
    )


def status(ctx: Context, domain: Domain, *, verify: bool) -> ForwardingStatus:
    name = domain.name
    off = ForwardingStatus(
        id=name, name=name, forwarding_active=False, has_mx_record=False, mailgun_domain=None, state="unknown"
    )
    if not claim_of(ctx, domain, Purpose.FORWARDING):
        return off
    claim, driver = forwarding_of(ctx, domain)
    if not (remote := driver.mail_domain(name)):
        return off
    remote = driver.check_mail_domain(name) if verify else remote
    shown = DomainAtVendor.of(remote)
    return ForwardingStatus(
        id=name,
        name=name,
        forwarding_active=bool(claim.remote_id),
        has_mx_record=any(each.type == "MX" and each.is_valid for each in remote.receiving_records),
        state=remote.state if remote.state in ("active", "unverified") else "unknown",
        mailgun_domain=shown.domain,
        receiving_dns_records=shown.receiving_dns_records,
        sending_dns_records=shown.sending_dns_records,
        earlier_mx=in_order(earlier_exchangers(ctx, name, vendors_hosts(driver, remote))),
    )


def turn_off(ctx: Context, domain: Domain, *, restore_mx: bool) -> str:
    """The MX moves first, so that mail never goes to a forwarder without aliases. Says where it goes now."""
    claim, driver = forwarding_of(ctx, domain)
    exchangers = withdraw_exchangers(ctx, domain.name, driver, restore=restore_mx)
    withdraw_keys(ctx, claim, driver)
    tear_down(ctx, domain)
    if exchangers is None:
        return "Point its MX record to where mail should go now."
    return f"Its mail goes to {', '.join(exchangers)}" if exchangers else "It has no MX record, so it receives no mail."


def tear_down(ctx: Context, domain: Domain) -> None:
    """The activity log keeps the aliases, before the first is deleted."""
    claim, driver = forwarding_of(ctx, domain)
    aliases = _remaining_aliases(driver, domain.name)
    if aliases:
        kept = {each.name: list(each.recipients) for each in aliases}
        record(ctx, domain.subject(ENTITY), Action.VIEWED, f"Kept a copy of the aliases of {domain.name}", aliases=kept)
    for alias in aliases:
        driver.remove_alias(domain.name, alias)
    release_name(ctx, claim, driver)
    record(ctx, domain.subject(ENTITY), Action.DELETED, f"Removed the forwarding of {domain.name}")


def _remaining_aliases(driver: Forwarding, name: str) -> Sequence[Alias]:
    """One vendor keeps the aliases of a domain that was deleted there, and another refuses to list them."""
    try:
        return driver.aliases(name)
    except VendorRefused:
        if driver.mail_domain(name):
            raise
        return []


@subscriber
def tear_down_with_domain(ctx: Context, event: DeletingDomain) -> None:
    if claim_of(ctx, event.domain, Purpose.FORWARDING):
        event.steps["email_forwarding"] = lambda: tear_down(ctx, event.domain)
